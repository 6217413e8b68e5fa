# A synthetic task: read the refund period out of the policy that comes with the question.
# With no policy, the system must give null and abstain.
name: refund
dataset: cases.jsonl

systems:
  baseline: {type: recorded, path: outputs/baseline.jsonl, versions: {app: "1.4"}}
  broken: {type: recorded, path: outputs/broken.jsonl, versions: {app: "1.5"}}
  fixed: {type: recorded, path: outputs/fixed.jsonl, versions: {app: "1.5.1"}}

  # Your application: it gets each case's question and context as JSON, and its reply is the output.
  service:
    type: http
    url: ${APP_URL}
    # body: {message: "{{ question }}"}
    # headers: {Authorization: "Bearer ${APP_TOKEN}"}

  # A model behind the OpenAI protocol. Add `api_key_env: MODEL_KEY` if it needs a key.
  model:
    type: openai
    base_url: ${MODEL_URL}
    model: my-model # or pass --version model=NAME
    prompt_file: prompt.txt
    params:
      max_completion_tokens: 4000 # thinking included. Reasoning models refuse `max_tokens` and `temperature`
      response_format:
        type: json_schema
        json_schema:
          name: refund
          strict: true
          schema:
            type: object
            properties:
              refund_days: {type: [integer, "null"]}
              citations: {type: array, items: {type: string}, maxItems: 3} # a small model would go on for ever
              abstain: {type: boolean}
            required: [refund_days, citations, abstain]
            additionalProperties: false

# Where an output's parts are, if not at $.answer, $.citations and $.abstain:
# output: {answer: $.reply.text, citations: "$.reply.sources[*].doc_id"}

checks:
  - {name: schema, type: structure, fields: {refund_days: "int?", citations: "list[str]", abstain: bool}}
  - {name: value, type: equals, path: $.refund_days, expected: $.refund_days}
  - {type: citations, match: exact}
  - {type: abstention}
  # For answers in prose. Each reads the cases' field, or column, of the same name:
  # - {type: required_facts}
  # - {type: forbidden_claims}

gates:
  regressions: {max: 0}
