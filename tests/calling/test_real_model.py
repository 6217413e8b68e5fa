"""Opt-in: set PASSLINE_TEST_MODEL to a GGUF file, with llama.cpp's `llama-server` on PATH."""

import os

import pytest
import yaml
from passline.schemas.errors import SetUpFault

from support.services import free_port, require, running

MODEL = os.environ.get("PASSLINE_TEST_MODEL")
pytestmark = pytest.mark.skipif(not MODEL, reason="opt-in: set PASSLINE_TEST_MODEL to a GGUF file")


def test_the_refund_suite_runs_against_llama_cpp(refund, monkeypatch):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    monkeypatch.setenv("MODEL_URL", f"{url}/v1")
    model = yaml.safe_load(refund.suite.read_text())["systems"]["model"] | {"timeout_s": 300, "concurrency": 1}
    model["params"]["temperature"] = 0  # so that a stream can be held against the whole reply
    prose = {key: model[key] for key in model.keys() - {"prompt_file"}} | {"stream": True, "prompt": "Say hello."}
    refund.define(
        systems={
            "model": model,
            "streamed": model | {"stream": True},
            "responses": prose | {"api": "responses", "params": {"max_output_tokens": 400, "temperature": 0}},
            "messages": prose | {"type": "anthropic", "params": {"max_tokens": 400, "temperature": 0}},
            "cut-stream": prose | {"params": {"max_tokens": 2, "temperature": 0}},
            "cut-short": model | {"params": {"max_tokens": 2}},
            "overfull": model | {"system_prompt": "word " * 5000},
            "anthropic": model | {"type": "anthropic", "params": {"max_tokens": 2}},
        }
    )
    server = [require("llama-server"), "-m", MODEL, "--host", "127.0.0.1", "--port", port, "-c", 2048, "-np", 1]
    with running([*server, "-t", 1, "--no-webui", "--offline"], refund.folder / "llama.log", f"{url}/health"):
        result = refund.evaluate("model", "baseline")
        statuses = {name: refund.evaluate(name).candidate.statuses for name in ("cut-short", "anthropic")}
        with pytest.raises(SetUpFault, match="HTTP 400"):
            refund.evaluate("overfull")
        streamed = {
            name: refund.evaluate(name).candidate for name in ("streamed", "responses", "messages", "cut-stream")
        }
    print(*refund.sql(f"SELECT case_id, output FROM outputs WHERE run_id = '{result.candidate.run_id}'"), sep="\n")

    assert (result.candidate.statuses, result.candidate.checks["schema"].passed) == ({"ok": 3}, 3)
    assert result.regressions.count == 3 - result.candidate.passed
    assert result.candidate.cost.output_tokens > 0
    outputs = "SELECT case_id, output, input_tokens, output_tokens FROM outputs WHERE run_id = '{}' ORDER BY 1"
    whole, joined = (refund.sql(outputs.format(run.run_id)) for run in (result.candidate, streamed["streamed"]))
    assert joined == whole
    for name, run in streamed.items():
        print(name, run.statuses, run.first_token_ms, run.latency_ms, refund.sql(outputs.format(run.run_id))[0])
        assert run.statuses == {"truncated" if name == "cut-stream" else "ok": 3}, name
        assert run.cost.output_tokens > 0 and 0 < run.first_token_ms.p50 < run.latency_ms.p50, name
    for protocol in ("cut-short", "anthropic"):  # two tokens are enough for the odd answer
        assert statuses[protocol].keys() - {"ok"} == {"truncated"}
