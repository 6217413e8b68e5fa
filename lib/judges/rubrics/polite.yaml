sources: none
instructions: |
  The answer is polite: it is respectful and calm, and does not blame, mock, lecture or dismiss the person who asks.
  A refusal can be polite. Leave aside whether the answer is true.
