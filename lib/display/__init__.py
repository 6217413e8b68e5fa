"""Text, figures and progress, as people see them."""
