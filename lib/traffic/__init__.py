"""Reading production events into the store."""
