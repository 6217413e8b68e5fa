"""Two graded runs side by side: changes, figures, lists of cases and notes."""
