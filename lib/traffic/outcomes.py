"""How a span ended. Its status alone does not tell: the conventions leave that unset where a server refuses a request."""

import re
from typing import Any

_HTTP_CODES = ("http.response.status_code", "http.status_code")
_RPC_CODES = (
    "rpc.status_code",
    "rpc.response.status_code",
    "rpc.grpc.status_code",
    "rpc.connect_rpc.error_code",
    "rpc.jsonrpc.error_code",
)
# gRPC's codes, by name and by number.
_RPC_FAILURES = {
    "deadline_exceeded": "timeout",
    "4": "timeout",
    "resource_exhausted": "rate_limited",
    "8": "rate_limited",
}

# Instrumentations pass on each provider's own word for why a reply ended.
_WHOLE = re.compile(r"stop|end_?turn|stop_sequence|completed?|finish(ed)?|eos(_token)?|(tool|function)_(calls?|use)")
_CUT_SHORT = {
    "truncated": "length|max_tokens|max_output_tokens|context_window",
    "refused": "filter|refusal|safety|recitation|blocklist|prohibited|spii|guardrail",
    "timeout": "timeout",
    "exception": "error",
}


def http_code(attributes: dict[str, Any]) -> str:
    return _first(attributes, _HTTP_CODES)


def failure_of(status: dict[str, Any], attributes: dict[str, Any], raised: list[Any]) -> str | None:
    """The call status that a failed span stands for. `raised` has its exceptions' types. No error's text is kept."""
    kind, rpc = _first(attributes, ("error.type",)), _first(attributes, _RPC_CODES)
    code = http_code(attributes) or kind
    is_refused = bool(re.fullmatch(r"[45]\d\d", code))
    if not (status.get("code") in (2, "STATUS_CODE_ERROR") or kind or is_refused or rpc not in ("", "0", "ok")):
        return None
    if code == "429":
        return "rate_limited"
    if rpc in _RPC_FAILURES:
        return _RPC_FAILURES[rpc]
    cause = f"{kind} {raised} {status.get('message', '')}".lower()
    if re.search(r"timeout|timed out|deadline", cause):
        return "timeout"
    if re.search(r"rate.?limit", cause):
        return "rate_limited"
    return "http_error" if is_refused else "connection_error" if "connection" in cause else "exception"


def ending_of(reasons: list[Any]) -> str | None:
    """The call status that a reply's finish reasons stand for. None where one is known neither as good nor as bad."""
    # An enum is written with its class, as FinishReason.STOP.
    words = [str(reason).lower().rpartition(".")[2].replace("-", "_") for reason in reasons if reason]
    for status, pattern in _CUT_SHORT.items():
        if any(re.search(pattern, word) for word in words):
            return status
    return "ok" if all(map(_WHOLE.fullmatch, words)) else None


def _first(attributes: dict[str, Any], names: tuple[str, ...]) -> str:
    found = next((attributes[name] for name in names if name in attributes), "")
    return str(found).strip().lower().removesuffix(".0")  # JavaScript has no whole numbers
