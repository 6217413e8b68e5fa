"""How a value or a fact is found in an output, which grading, judging and `dataset check` must agree on."""
