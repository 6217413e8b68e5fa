sources: case
instructions: |
  The rubric below says what a good answer to this question is like. Hold the answer to all of it, and to nothing else.
