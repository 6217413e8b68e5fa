"""One module a group of pages. Each has a `router`."""
