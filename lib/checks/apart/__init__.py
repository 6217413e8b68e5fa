"""Running a function on each of many rows in another process, where a hang or a crash costs one row."""
