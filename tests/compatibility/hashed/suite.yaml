name: hashed
dataset: cases.jsonl
systems:
  recorded: {type: recorded, path: outputs.jsonl, versions: {app: "1"}}
  openai: {type: openai, model: m}
  anthropic: {type: anthropic, model: m}
  http: {type: http, url: "http://127.0.0.1:9/ask", versions: {index: "2"}}
  python: {type: python, function: "app:answer", params: {days: 14}, output_path: $.text, versions: {app: "1"}}
  openai-whole:
    type: openai
    model: m
    base_url: http://127.0.0.1:9/v1
    api_key_env: OTHER_KEY
    headers: {X-Team: search, X-Api-Key: "${SEARCH_KEY}"}
    prompt_file: prompt.txt
    system_prompt: Be brief.
    params: {temperature: 0, stop: [END]}
    price: {input_per_million: 1, output_per_million: 2.5}
    timeout_s: 5
    attempts: 2
    deadline_s: 20
    concurrency: 2
    requests_per_minute: 60
    max_cost: 1
    max_reply_bytes: 1000
  http-whole:
    type: http
    url: http://127.0.0.1:9/ask?v=${version.app}
    headers: {Authorization: Bearer literal}
    body: {q: "{{ question }}"}
    output_path: $.answer
    usage: {input_tokens: $.in, output_tokens: $.out, cost: $.cost, model: $.model}
    versions: {app: "1.4"}
checks:
  - {name: openai, type: judge, judge: {type: openai, model: m, params: {temperature: 0}}}
  - {name: anthropic, type: judge, rubric: cited_support, judge: {type: anthropic, model: m, headers: {X-Team: search}}}
  - {name: http, type: judge, rubric: answers_question, judge: {type: http, url: "http://127.0.0.1:9/judge?v=1"}}
  - {name: python, type: judge, rubric: rubric.txt, judge: {type: python, function: "app:answer"}}
  - {name: recorded, type: judge, rubric: reference_agreement, judge: {type: recorded, path: outputs.jsonl}}
