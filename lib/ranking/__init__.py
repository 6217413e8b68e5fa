"""Several runs of the same cases, put in order."""
