"""From a system's settings and a planned row to the request that is sent."""

from typing import Any

from pydantic_core import from_json

from ...schemas.cases import SENT_FIELDS
from ...schemas.errors import InputError
from ...schemas.systems import AnthropicSystem, CalledSystem, HttpSystem, OpenAISystem, PythonSystem
from .anthropic import AnthropicClient
from .http import HttpClient
from .login import Login
from .openai import OpenAIClient
from .python import PythonClient
from .replies import Client
from .responses import ResponsesClient
from .secrets import Secrets
from .templates import names_in


def open_client(settings: CalledSystem, secrets: Secrets, place: str) -> Client:
    match settings:
        case OpenAISystem(api="responses"):
            return ResponsesClient(settings, secrets, place)
        case OpenAISystem():
            return OpenAIClient(settings, secrets, place)
        case AnthropicSystem():
            return AnthropicClient(settings, secrets, place)
        case HttpSystem():
            return HttpClient(settings, secrets, place)
        case PythonSystem():
            return PythonClient(settings, secrets, place)


def open_login(settings: CalledSystem, secrets: Secrets, place: str) -> Login | None:
    if isinstance(settings, PythonSystem) or not settings.login:
        return None
    if "token" not in names_in([secrets.revealed.get(key) for key in ("url", "base_url", "headers", "body")]):
        raise InputError(
            f'{place} has a login whose token is never sent; add headers: {{Authorization: "Bearer {{{{ token }}}}"}}'
        )
    return Login(settings, secrets, place)


def has_cases_in_url(settings: CalledSystem) -> bool:
    """Whether a case's value, and not just its shape, can make a request impossible."""
    return not names_in([getattr(settings, key, None) for key in ("url", "base_url")]).isdisjoint(SENT_FIELDS)


def sent_fields(row: dict[str, Any]) -> dict[str, Any]:
    """A row of `planned` as the system sees it: `id`, `context`, and whichever other sent fields the case has."""
    case = {"id": row["case_id"], "question": row["question"], "context": row["context"]}
    if row["question"] is None:
        del case["question"]
    for field in ("messages", "vars", "scope", "tool_results"):
        if row.get(field) is not None:
            case[field] = from_json(row[field])
    if row.get("turns"):
        case["turns"] = row["turns"]
    return case
