"""From a comparison to its reports."""
