sources: transcript
instructions: |
  The sources are the steps of a conversation, in order: what the user said, each tool call with its result, and what the
  assistant said earlier. Decide whether the tool calls and their results bear out the answer. What the assistant said
  earlier is no evidence.
  - supported: all that the answer says was done, was done by a call that succeeded, and all that it says was found is in a result or was said by the user.
  - unsupported: it claims an action that no call performed or that failed, or states what the steps lack or contradict.
  - uncertain: the results are too unclear to tell.
