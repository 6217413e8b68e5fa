sources: cited
instructions: |
  The sources are the ones that the answer cites. Decide whether they alone support it, and do not use what you know.
  - supported: the cited sources ground every claim that the answer makes.
  - unsupported: at least one claim is missing from them or contradicts them.
  - uncertain: they are too thin to tell, or conflict with each other.
