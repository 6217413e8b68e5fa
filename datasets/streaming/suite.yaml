# A synthetic RAG service that streams prose with [1] markers over chunk ids. Start it first: python service.py
name: streaming
dataset: cases.yaml

systems:
  baseline: &service
    type: http
    url: http://127.0.0.1:8640/${version.app}/chat
    versions: {app: "1.4"}
    body: {message: "{{ question }}"}
    stream:
      text: $.delta # text in events named `thinking` is kept apart
      fields: {retrieved: $.sources}
      done: done

  # Corrects the answer on gift cards.
  better:
    <<: *service
    versions: {app: "1.5"}

  # Turns 14 days into 30, leaves a fact in its thinking, cites a source that it lacks, and is slow to begin.
  broken:
    <<: *service
    versions: {app: "1.6"}

output:
  citations: inline # [1] is the first of `retrieved`
  document_id: '^[^#]+' # returns#2 is a chunk of the document `returns`
  phrases: {abstain: [could not find]}

checks:
  - {type: recall, k: 3, min: 1}
  - {type: abstention}
  - {name: facts, type: required_facts}
  - {name: claims, type: forbidden_claims, critical: true}
  - {type: citations, match: exact}

gates:
  regressions: {max: 0}
  error_rate: {max: 0}
  first_token_p95_ms: {max: 1000}
