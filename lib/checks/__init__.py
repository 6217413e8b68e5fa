"""From outputs to grades, in SQL."""
