# A synthetic support agent (app.py) that looks orders up and refunds them (shop.py).
name: agent
dataset: cases.yaml

systems:
  baseline: &agent
    type: python
    function: app:answer
    versions: {app: "1.4"}

  # Refunds on the 14th day too.
  better:
    <<: *agent
    versions: {app: "1.5"}
    params: {last_day_counts: true}

  # Says the same as `better` in every case, but refunds before it has checked the date.
  broken:
    <<: *agent
    versions: {app: "1.6"}
    params: {last_day_counts: true, refunds_early: true}

  # A model of your own with the same tools. Passline runs the loop.
  model:
    type: openai
    base_url: ${MODEL_URL}
    api_key_env: MODEL_KEY
    model: ${MODEL}
    system_prompt: >-
      You support a shop's customers. Ask "which order" if none is named, or to "check the number" if it is unknown.
      Look an order up first. Refund it only within 14 days of delivery, and then say "refunded".
    tools:
      - name: lookup_order
        description: An order's item, status and days since delivery
        parameters: &order {type: object, properties: {order_id: {type: string}}, required: [order_id]}
        function: shop:lookup_order
      - name: issue_refund
        description: Pay an order back
        parameters: *order
        function: shop:issue_refund

output:
  phrases: {clarify: [which order, check the number]}

checks:
  - {type: tool_calls, order: listed}
  - {type: forbidden_tools} # critical by default
  - {type: steps, max: 4}
  - {type: behavior}
  - {name: facts, type: required_facts}

gates:
  regressions: {max: 0}
  error_rate: {max: 0}
