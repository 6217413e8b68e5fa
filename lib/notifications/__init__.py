"""Who is told of a verdict, in which words, and how they are reached."""
