"""Taking in production events, and deciding on canaries."""
