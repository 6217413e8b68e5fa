sources: none
instructions: |
  The answer is concise: it responds to the question, and has no filler, repetition or detail that nobody asked for.
  An answer that is short because it leaves out the point is not concise. Leave aside whether the answer is true.
