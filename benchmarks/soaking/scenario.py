"""What a seed plants: the suite, the answers, the faults, and the verdict that they call for."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import yaml

from .sabotage import FAULTS, STAGES

CASES = [f"case-{number:02}" for number in range(24)]
FAILING_ALREADY = CASES[:2]
CONFIRM = 10
TIMEOUT_S = 1.5
PROTOCOLS = "http", "http stream", "openai", "openai stream"
BASELINES = "called", "stored", "stored, with history"
RELEASES = "unchanged", "one fix", "one flaky case", "one wrong answer", "one failing call"
CALL_FAULTS = "error", "hang", "cut"

# Roughly how many files each stage writes, so that a fault may fall anywhere in it.
_FILES: dict[str, int] = dict(zip(STAGES, (3, 1, 3, 3, 3, 8, 2, 9), strict=True))
_OPERATIONS_A_FILE = {"kill -9": 3, "full disk": 1, "I/O error": 4}


class Stop(NamedTuple):
    """A fault that may end a process, at the nth request that the service gets or else the nth file operation."""

    fault: str
    stage: str
    nth: int
    at_a_request: bool = False


@dataclass(frozen=True)
class Scenario:
    seed: int
    protocol: str = "http"
    baseline: str = "called"
    confirm: bool = False
    release: str = "unchanged"
    case: str = ""
    """The one that the release changes."""
    lasting_fault: str = ""
    """How its calls fail, if they do."""
    fault_rate: float = 0
    """The share of cases with one attempt that fails."""
    stops: tuple[Stop, ...] = ()
    """One for each process, from the first."""

    @classmethod
    def drawn(cls, seed: int) -> Self:
        draw = random.Random(seed)
        baseline, release = BASELINES[seed % 3], RELEASES[seed % 5]
        confirm = baseline == "stored, with history" or draw.random() < 0.5
        has_suspect = release not in ("unchanged", "one fix")
        stages = [stage for stage in STAGES if stage != "confirming"] + ["calling"]
        stages += ["confirming"] * 3 if confirm and has_suspect else []
        chosen = sorted(draw.choices(stages, k=draw.choice((1, 1, 1, 2))), key=STAGES.index)
        return cls(
            seed,
            draw.choice(PROTOCOLS),
            baseline,
            confirm,
            release,
            draw.choice(CASES[len(FAILING_ALREADY) :] if has_suspect else FAILING_ALREADY),
            draw.choice(CALL_FAULTS),
            draw.choice((0, 0.1, 0.3)),
            tuple(_stop(draw, stage, baseline) for stage in chosen),
        )

    @property
    def verdict(self) -> str:
        is_excused = self.release == "one flaky case" and self.confirm
        return "pass" if is_excused or self.release in ("unchanged", "one fix") else "fail"

    def planted(self, system: str, case: str, stage: str) -> str:
        """`right`, `wrong`, or how every attempt fails."""
        if system == "next" and case == self.case and self.release != "unchanged":
            flaky = "right" if stage == "confirming" else "wrong"
            changed = {"one fix": "right", "one flaky case": flaky, "one wrong answer": "wrong"}
            return changed.get(self.release, self.lasting_fault)
        return "wrong" if case in FAILING_ALREADY else "right"

    def write(self, folder: Path, url: str) -> None:
        labels = {"required_facts": ["14 days"], "forbidden_claims": ["30 days"]}
        lines = (json.dumps({"id": case, "question": case, **labels}) + "\n" for case in CASES)
        (folder / "cases.jsonl").write_text("".join(lines))
        suite = {
            "name": "soak",
            "dataset": "cases.jsonl",
            "systems": {name: self._system(f"{url}/{name}") for name in ("last", "next")},
            "checks": [{"type": "required_facts"}, {"type": "forbidden_claims"}],
            "gates": {
                "regressions": {"max": 0, "confirm": CONFIRM} if self.confirm else {"max": 0},
                "pass_rate": {"min": 0.5},
            },
        }
        (folder / "suite.yaml").write_text(yaml.safe_dump(suite))

    def _system(self, url: str) -> dict[str, object]:
        return {"timeout_s": TIMEOUT_S, "concurrency": 4} | {
            "http": {"type": "http", "url": url},
            "http stream": {"type": "http", "url": url, "stream": {"text": "$.delta", "done": "[DONE]"}},
            "openai": {"type": "openai", "base_url": url, "model": "m"},
            "openai stream": {"type": "openai", "base_url": url, "model": "m", "stream": True},
        }[self.protocol]


def _stop(draw: random.Random, stage: str, baseline: str) -> Stop:
    sides = 2 if baseline == "called" else 1
    if stage in ("calling", "confirming") and draw.random() < 0.6:
        requests = sides * (len(CASES) if stage == "calling" else CONFIRM // 2)
        return Stop(draw.choice(("kill -9", "outage")), stage, draw.randint(1, requests), at_a_request=True)
    fault = draw.choice(("kill -9", *FAULTS))
    return Stop(fault, stage, draw.randint(1, _FILES[stage] * _OPERATIONS_A_FILE[fault]))
