"""Three cases with default flags, and a mistake in the suite, beside pydantic-evals on the same three cases."""

import shutil

from .job import Job, job
from .measuring import Usage, print_rounds

_ROUNDS = 9
_PEER = "pydantic-evals, three cases"
_RUN = "Passline, three cases"
_MISTAKE = "Passline, a mistake in the suite"
_TARGETS = {_PEER: "", _RUN: "at most 1", _MISTAKE: "under 0.5"}


def _round(work: Job) -> dict[str, Usage]:
    """The three take turns, so that a slow spell of the machine falls on all of them. Each run has a new store."""
    shutil.rmtree(work.folder / ".passline", ignore_errors=True)
    return {
        _PEER: work.peer("with_pydantic_evals"),
        _RUN: work.run(),
        _MISTAKE: work.command("run", "mistaken.yaml", "--candidate", "model", exit_code=2),
    }


def main() -> None:
    with job(3) as work:
        suite = (work.folder / "suite.yaml").read_text()
        (work.folder / "mistaken.yaml").write_text(suite.replace("type: citations", "type: citation"))
        _round(work)  # so that no timed run compiles bytecode
        rounds = [_round(work) for _ in range(_ROUNDS)]

    print_rounds(rounds, _TARGETS, against=_PEER, called="the peer")
