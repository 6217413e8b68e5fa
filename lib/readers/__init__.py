"""One reader for every file of rows that users hand to Passline."""
