"""The gates. None trades against another: the worst one is the verdict."""
