"""From a dataset's file to a stored version."""
