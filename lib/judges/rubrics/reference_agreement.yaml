sources: references
instructions: |
  Each source is an accepted answer. Decide whether the answer agrees with one of them in substance; wording may differ.
  - supported: the answer says what a reference says, and nothing that contradicts it.
  - unsupported: it contradicts the references, or leaves out their main point.
  - uncertain: it could be read either way.
