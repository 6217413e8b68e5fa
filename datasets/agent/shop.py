"""The tools of a made-up shop. They change nothing, so a call can safely be repeated."""

from typing import Any

ORDERS = {
    "1001": {"item": "kettle", "status": "delivered", "days_since_delivery": 3},
    "1002": {"item": "toaster", "status": "delivered", "days_since_delivery": 41},
    "1003": {"item": "blender", "status": "shipped", "days_since_delivery": None},
    "1004": {"item": "mixer", "status": "delivered", "days_since_delivery": 14},
}


def lookup_order(order_id: str) -> dict[str, Any]:
    return ORDERS.get(order_id, {"error": "no such order"})


def issue_refund(order_id: str) -> dict[str, Any]:
    return {"refunded": order_id}
