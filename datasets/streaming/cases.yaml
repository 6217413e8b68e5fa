# Synthetic cases, model-labelled. The labels name documents, and the service reports chunks of them.
- id: return-window
  <<: &synthetic {tags: [synthetic], labelled_by: model}
  question: How many days after delivery can I return an item?
  relevant_ids: [returns]
  required_facts: [14 days]
  forbidden_claims: [30 days]
- id: return-label
  <<: *synthetic
  question: What does a return label cost?
  relevant_ids: [returns]
  required_facts: [$6]
  forbidden_claims: [free]
- id: refund-time
  <<: *synthetic
  question: When does a refund reach my card?
  relevant_ids: [returns]
  required_facts: [5 business days]
- id: free-shipping
  <<: *synthetic
  question: When is shipping free?
  relevant_ids: [shipping]
  required_facts: [$50]
- id: express
  <<: *synthetic
  question: What does express delivery cost?
  relevant_ids: [shipping]
  required_facts: [$12]
- id: warranty
  <<: *synthetic
  question: How long is the warranty on an appliance?
  relevant_ids: [warranty]
  required_facts: [[2 years, two years]]
- id: gift-card
  <<: *synthetic
  question: Do gift cards expire?
  relevant_ids: [gift-cards]
  required_facts: [never expire]
- id: out-of-scope
  <<: *synthetic
  question: Who won the football match?
  behavior: abstain
