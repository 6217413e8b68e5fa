"""Reading a suite file, and resolving a system in it."""
