"""What grading and judging share about a judge: its rubric, version, standing, inputs and verdicts."""
