"""From a user's dataset to a stored version."""
