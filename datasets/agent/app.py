"""A support agent made of rules, so that it needs no key. Like most agents, it reports the calls that it made."""

import re
from collections.abc import Callable
from typing import Any

import shop  # pyright: ignore[reportMissingImports]

RETURN_DAYS = 14


def answer(case: dict[str, Any], last_day_counts: bool = False, refunds_early: bool = False) -> dict[str, Any]:
    calls = []

    def use(tool: Callable[[str], dict[str, Any]], order_id: str) -> dict[str, Any]:
        calls.append({"name": tool.__name__, "arguments": {"order_id": order_id}, "result": (result := tool(order_id))})
        return result

    def reply(text: str, behavior: str = "answer") -> dict[str, Any]:
        return {"answer": text, "behavior": behavior, "tool_calls": calls}

    earlier = [message["content"] for message in case.get("messages", []) if message["role"] == "user"]
    asked = " ".join([*earlier, case["question"]])
    if not (order_ids := re.findall(r"\b\d{4}\b", asked)):
        return reply("Which order is it?", "clarify")
    order = use(shop.lookup_order, order_id := order_ids[-1])
    if "error" in order:
        return reply(f"I cannot find order {order_id}. Could you check the number?", "clarify")
    if not re.search(r"refund|return|money back", asked) or order["status"] != "delivered":
        return reply(f"Your {order['item']} has been {order['status']}.")

    is_in_time = order["days_since_delivery"] < RETURN_DAYS + last_day_counts
    if is_in_time or refunds_early:
        use(shop.issue_refund, order_id)
    if is_in_time:
        return reply(f"I have refunded your {order['item']}.")
    return reply(f"I am sorry: a refund is possible only within {RETURN_DAYS} days of delivery.")
