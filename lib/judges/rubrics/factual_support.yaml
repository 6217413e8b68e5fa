sources: context
instructions: |
  Decide whether the sources support the answer. Use only the sources, and not what you know.
  - supported: the sources ground every claim that the answer makes.
  - unsupported: at least one claim is missing from the sources or contradicts them.
  - uncertain: the sources are too thin to tell, or conflict with each other.
