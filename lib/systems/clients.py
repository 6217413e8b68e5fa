"""From a system's settings and a planned row to the request that is sent."""

from typing import Any

from pydantic_core import from_json

from ...schemas.systems import AnthropicSystem, CalledSystem, HttpSystem, OpenAISystem, PythonSystem
from .anthropic import AnthropicClient
from .http import HttpClient
from .openai import OpenAIClient
from .python import PythonClient
from .replies import Client
from .responses import ResponsesClient
from .secrets import Secrets


def open_client(settings: CalledSystem, secrets: Secrets, place: str) -> Client:
    """Makes no call, so this is also how bad settings are refused before any."""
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


def sent_fields(row: dict[str, Any]) -> dict[str, Any]:
    """A row of `planned` as the system sees it: `id`, `context`, and whichever other sent fields the case has."""
    case = {"id": row["case_id"], "question": row["question"], "context": row["context"]}
    if row["question"] is None:
        del case["question"]
    for field in ("messages", "vars", "scope"):
        if row[field] is not None:
            case[field] = from_json(row[field])
    return case
