"""From graded runs to their ranking."""
