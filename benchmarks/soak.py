"""The real command under random faults, each run resumed and held against the verdict that its answers call for.

`SOAK_SEEDS=40-59` takes other seeds than 0-199. A run that goes wrong is printed, and its folder is kept.
"""

import asyncio
import json
import multiprocessing
import os
import re
import shutil
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from .measuring import print_header, print_row
from .soaking import sabotage
from .soaking.audit import audit, stored_verdicts
from .soaking.scenario import BASELINES, CALL_FAULTS, Scenario, Stop
from .soaking.service import Service

AT_ONCE = 8
"""More than the cores, since a run mostly waits."""
NIGHTS = 3
_PROCESS_LIMIT_S = 300
_FORKS = multiprocessing.get_context("forkserver")
_IMPORTED: str = "passline.cli.main passline.flows.plain.evaluate pandera.pyarrow pyarrow.dataset aiohttp scipy.special"
"""Each process is forked from one that has these already, since importing them would take half of the time."""
_VERDICTS: dict[int | None, str] = {0: "pass", 1: "fail", 3: "inconclusive"}
_WRONG = {
    "wrong pass": "Wrong passes",
    "wrong block": "Wrong blocks",
    "no verdict": "Without a verdict",
    "lost": "Lost answers",
    "doubled": "Doubled answers",
    "altered": "Altered answers",
}


@dataclass(frozen=True)
class _Past:
    """A store to begin with, and its runs, the baseline last."""

    store: Path
    runs: list[str]


@dataclass
class _Outcome:
    scenario: Scenario
    counts: Counter[str] = field(default_factory=Counter)
    met: set[tuple[str, str]] = field(default_factory=set)


async def _passline(folder: Path, service: Service, stop: Stop | None, *arguments: str) -> tuple[int | None, str, str]:
    on_files = stop[:3] if stop and not stop.at_a_request else ("none", "starting", 0)
    command = (*arguments, "--untracked", "--json")
    process = _FORKS.Process(target=sabotage.run_command, args=(folder, command, *on_files))
    process.start()
    service.expect(process, stop)
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(process.sentinel, ended.set)
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(ended.wait(), _PROCESS_LIMIT_S)
    finally:
        loop.remove_reader(process.sentinel)
        if not ended.is_set():
            process.kill()
        process.join()
    code = process.exitcode if ended.is_set() else None
    stdout, stderr = ((folder / name).read_text() for name in ("stdout", "stderr"))
    with (folder / "log").open("a") as log:
        log.write(f"{arguments} with {stop} exited {code}\n{stderr}\n")
    if stop and (struck := folder / "struck").exists():
        service.met.add((stop.fault, struck.read_text()))
        struck.unlink()
    return code, stdout, stderr


async def _earlier_nights(folder: Path) -> dict[str, _Past]:
    scenario, store, runs, pasts = Scenario(-1), folder / ".passline", [], {}
    service = Service(scenario, store)
    async with service.serving() as url:
        scenario.write(folder, url)
        for baseline, nights in zip(BASELINES[1:], (1, NIGHTS), strict=True):
            while len(runs) < nights:
                code, stdout, stderr = await _passline(
                    folder, service, None, "run", "suite.yaml", "--candidate", "last"
                )
                assert code == 0, stderr
                runs.append(json.loads(stdout)["candidate"]["run_id"])
            pasts[baseline] = _Past(shutil.copytree(store, folder / f"after-{nights}"), list(runs))
    return pasts


async def _until_a_verdict(folder: Path, service: Service, scenario: Scenario, baseline: str) -> tuple[str | None, int]:
    """As a user would: the command that the run printed, or the same one again if it got no further."""
    arguments = "run", "suite.yaml", "--candidate", "next", "--baseline", baseline
    # One to spare: if the few calls that ask whether the system is up all meet a fault, that is an outage too.
    stops = *scenario.stops, None, None
    for resumes, stop in enumerate(stops):
        code, _, stderr = await _passline(folder, service, stop, *arguments)
        if code not in (4, -signal.SIGKILL):
            return _VERDICTS.get(code), resumes
        if printed := re.search(r"passline (resume) (\S+)", stderr):
            arguments = printed.groups()
    return None, len(stops) - 1


async def _soak(scenario: Scenario, past: _Past | None, turn: asyncio.Semaphore) -> _Outcome:
    async with turn:
        folder = Path(mkdtemp(prefix=f"passline-soak-{scenario.seed}-")).resolve()
        service, older = Service(scenario, folder / ".passline"), set(past.runs if past else ())
        if past:
            shutil.copytree(past.store, folder / ".passline")
        async with service.serving() as url:
            scenario.write(folder, url)
            verdict, resumes = await _until_a_verdict(folder, service, scenario, past.runs[-1] if past else "last")

    counts = audit(folder, scenario, service.answers, older)
    stored = stored_verdicts(folder, older)
    # A process that was killed may have stored a verdict that it never gave.
    wrong = {*stored, verdict} - {scenario.verdict, None}
    counts.update(runs=1, resumes=resumes, blocked=int(scenario.verdict == "fail"))
    counts["wrong pass"] += "pass" in wrong
    counts["wrong block"] += "fail" in wrong
    counts["no verdict"] += not verdict or not stored or "inconclusive" in wrong
    if faults := {name: counts[name] for name in _WRONG if counts[name]}:
        print(f"{faults} in {folder}: {scenario}", flush=True)
    else:
        shutil.rmtree(folder)
    return _Outcome(scenario, counts, service.met)


async def _soak_all(seeds: range) -> list[_Outcome]:
    with TemporaryDirectory(prefix="passline-soak-") as folder:
        pasts, turn = await _earlier_nights(Path(folder).resolve()), asyncio.Semaphore(AT_ONCE)
        scenarios = map(Scenario.drawn, seeds)
        return await asyncio.gather(*(_soak(scenario, pasts.get(scenario.baseline), turn) for scenario in scenarios))


def main() -> None:
    first, _, last = os.environ.get("SOAK_SEEDS", "0-199").partition("-")
    _FORKS.set_forkserver_preload(_IMPORTED.split())
    started = time.perf_counter()
    outcomes = asyncio.run(_soak_all(range(int(first), int(last or first) + 1)))

    groups: dict[tuple[str, str], Counter[str]] = {}
    for outcome in outcomes:
        group = outcome.scenario.baseline.capitalize(), "yes" if outcome.scenario.confirm else "no"
        groups.setdefault(group, Counter()).update(outcome.counts)
    total = sum(groups.values(), Counter())
    columns = {"runs": "Runs", "blocked": "To be blocked", "resumes": "Resumes", "stored": "Answers"} | _WRONG
    print_header("Baseline", "`confirm`", *columns.values())
    for group, counts in (*sorted(groups.items()), (("All", ""), total)):
        print_row(*group, *(f"{counts[name]:,}" for name in columns))

    met = Counter(each for outcome in outcomes for each in outcome.met)
    print_header("Runs that met", *(stage.capitalize() for stage in sabotage.STAGES))
    for fault in (*CALL_FAULTS, "outage", *sabotage.FAULTS):
        print_row(fault, *(met[fault, stage] or "" for stage in sabotage.STAGES))
    print(f"\n{total['unused']:,} further answers were on their way at a fault, or showed that the system was up.")
    print(f"The soak took {time.perf_counter() - started:.0f} s.")
    if any(total[name] for name in _WRONG):
        sys.exit("The soak found a fault.")
