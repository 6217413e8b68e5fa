"""The manual's settings for each provider, against stand-ins that hold to the providers' own documentation."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from aiohttp import web
from passline.schemas.systems import OpenAISystem
from passline.schemas.tables.runs import OUTPUTS
from passline.store.store import Store

from support.endpoint import frames, streamed

ROOT = Path(__file__).parents[2]
SHOWN = dict(
    re.findall(
        r"^## ([^\n]+)\n\n```yaml\n(.*?)^```", (ROOT / "docs/providers.md").read_text(), re.DOTALL | re.MULTILINE
    )
)
KEY = "a-key-of-the-provider"
BEARER = ("authorization", f"Bearer {KEY}")
THOUGHT, ANSWER = "Is it 30 days? No.", ["You have 1", "4 days."]
REFUSED_WHEN_REASONING = {"temperature", "top_p", "presence_penalty", "frequency_penalty", "logit_bias", "max_tokens"}
CHAT = {"model", "messages", "stream", "stream_options"}
OPENAI_CHAT = CHAT | {"reasoning_effort", "max_completion_tokens"}
RESPONSES = {"model", "input", "stream", "store", "reasoning", "max_output_tokens"}


@dataclass
class Provider:
    address: str
    login: tuple[str, str] | None
    keys: set[str]
    """Of a request, for a reasoning model."""
    thinking: str | None = None
    opening: str = ""
    """What its stream begins with."""
    always_gives_usage: bool = False

    def reply(self, request):
        if request.path != self.address.removeprefix(origin(self.address)):
            return refusal(404, f"there is no {request.path}")
        logins = [(name, request.headers[name]) for name in ("authorization", "api-key") if name in request.headers]
        if self.login and logins != [self.login]:
            return refusal(401, "the key is missing, or in the wrong header")
        if unknown := request.body.keys() - self.keys:
            return refusal(400, f"unsupported parameter: {min(unknown)}")
        assert request.body["stream"] is True
        events = self.response(request.body) if "input" in self.keys else self.chunks(request.body)
        return streamed(self.opening + frames(*events))(request)

    def chunks(self, body):
        deltas = [{"content": piece} for piece in ANSWER]
        if self.thinking == "<thought>":
            if body["extra_body"]["google"]["thinking_config"]["include_thoughts"]:
                opened = {"content": f"<thought>{THOUGHT}", "extra_content": {"google": {"thought": True}}}
                deltas = [opened, {"content": f"</thought>{ANSWER[0]}"}, *deltas[1:]]
        elif self.thinking:
            deltas.insert(0, {"content": "", self.thinking: THOUGHT})
        yield from ({"choices": [{"index": 0, "delta": delta}], "usage": None} for delta in deltas)
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}
        if self.always_gives_usage or body.get("stream_options", {}).get("include_usage"):
            yield {"choices": [], "usage": {"prompt_tokens": 20, "completion_tokens": 50, "total_tokens": 70}}
        yield "[DONE]"

    def response(self, body):
        summary = [{"type": "summary_text", "text": THOUGHT}] if body.get("reasoning", {}).get("summary") else []
        output = [
            {"type": "reasoning", "summary": summary},
            {"type": "message", "content": [{"type": "output_text", "text": "".join(ANSWER)}]},
        ]
        whole = {"status": "completed", "output": output, "usage": {"input_tokens": 20, "output_tokens": 50}}
        events = [("response.reasoning_summary_text.delta", {"delta": part["text"]}) for part in summary]
        events += [("response.output_text.delta", {"delta": piece}) for piece in ANSWER]
        events += [("response.completed", {"response": whole})]
        return [(name, {"type": name, **data}) for name, data in events]


AZURE = "https://my-resource.openai.azure.com/openai"
FILTER_RESULTS = frames({"id": "", "model": "", "choices": [], "prompt_filter_results": [{"prompt_index": 0}]})
PROVIDERS = {
    "OpenAI": Provider("https://api.openai.com/v1/chat/completions", BEARER, OPENAI_CHAT),
    "OpenAI Responses": Provider("https://api.openai.com/v1/responses", BEARER, RESPONSES, "summary"),
    "Azure OpenAI": Provider(f"{AZURE}/v1/chat/completions", BEARER, OPENAI_CHAT, opening=FILTER_RESULTS),
    "Azure OpenAI, dated API": Provider(
        f"{AZURE}/deployments/my-deployment/chat/completions?api-version=2025-04-01-preview",
        ("api-key", KEY),
        OPENAI_CHAT,
        opening=FILTER_RESULTS,
    ),
    "vLLM": Provider("http://localhost:8000/v1/chat/completions", BEARER, CHAT | {"chat_template_kwargs"}, "reasoning"),
    "Ollama": Provider("http://localhost:11434/v1/chat/completions", None, CHAT | {"max_tokens"}, "reasoning"),
    "OpenRouter": Provider(
        "https://openrouter.ai/api/v1/chat/completions",
        BEARER,
        CHAT | {"reasoning"},
        "reasoning",
        opening=": OPENROUTER PROCESSING\n\n",
        always_gives_usage=True,
    ),
    "Gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions",
        BEARER,
        CHAT | {"reasoning_effort", "extra_body"},
        "<thought>",
    ),
}


def origin(url):
    return "{}://{}".format(*urlsplit(url)[:2])


def refusal(status, message):
    return web.json_response({"error": {"message": message}}, status=status)


@pytest.mark.parametrize("name", sorted(SHOWN.keys() | PROVIDERS.keys()))
def test_a_providers_settings_get_an_answer_with_its_usage_and_without_its_thinking(
    name, project, endpoint, monkeypatch
):
    provider, system = PROVIDERS[name], yaml.safe_load(SHOWN[name])
    for variable in re.findall(r"\w+_API_KEY", SHOWN[name]):
        monkeypatch.setenv(variable, KEY)
    base_url = system.get("base_url", OpenAISystem.model_fields["base_url"].default)
    assert origin(base_url) == origin(provider.address)
    endpoint.reply = provider.reply
    project.define(
        [{"id": "a", "question": "How long?", "required_facts": ["14 days"], "forbidden_claims": ["30 days"]}],
        {"model": system | {"base_url": endpoint.url + base_url.removeprefix(origin(base_url))}},
        checks=[{"type": "required_facts"}, {"type": "forbidden_claims"}],
    )
    assert project.evaluate("model").verdict == "pass"

    (row,) = Store(project.store).read_rows(OUTPUTS)
    output, reasoning = row["output"], row["reasoning"]
    assert (row["input_tokens"], row["output_tokens"], row["first_token_ms"] > 0) == (20, 50, True)
    if provider.thinking == "<thought>":
        assert output == f"<thought>{THOUGHT}</thought>You have 14 days."
    else:
        assert (output, reasoning) == ("You have 14 days.", provider.thinking and THOUGHT)


def models_in(value):
    if isinstance(value, dict) and value.get("type") in ("openai", "anthropic"):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from models_in(each)


def test_no_model_or_judge_that_is_shown_or_shipped_sets_what_reasoning_models_refuse():
    pages = "\n".join(page.read_text() for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")))
    texts = re.findall(r"^```yaml\n(.*?)^```", pages, re.DOTALL | re.MULTILINE)
    texts += [path.read_text() for path in ROOT.glob("datasets/*/suite.yaml")]
    models = list(models_in([yaml.safe_load(text) for text in texts]))

    assert len(models) > len(PROVIDERS)
    for model in models:
        allowed = {"max_tokens"} if model["type"] == "anthropic" else set()
        assert model.get("params", {}).keys() & REFUSED_WHEN_REASONING <= allowed, model
