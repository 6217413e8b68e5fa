sources: question
instructions: |
  The one source is the question. Decide whether the answer responds to it, whether or not the answer is true.
  - supported: the answer responds to every part of the question.
  - unsupported: it leaves out a part, evades, or responds to something else.
  - uncertain: the question is too unclear to tell.
