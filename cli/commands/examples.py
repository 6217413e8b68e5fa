"""`demo`, `init` and `schema`."""

import json
import shlex
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...lib.display.text import one_line
from ...schemas.errors import InputError, PasslineError
from ..deployments import prefect_file
from ..options import json_option, store_option, tracked_option
from ..terminal import print_json, styled_verdict
from ..tracking import run_flow

if TYPE_CHECKING:
    from ...schemas.results import Comparison

_EXAMPLES = Path(__file__).parents[2] / "datasets"
_SCHEMA_FILE = "suite.schema.json"
_FOR_EDITORS = f"# yaml-language-server: $schema={_SCHEMA_FILE}\n"
_NIGHTLY_SYSTEMS = {"refund": "fixed", "support": "better", "streaming": "better", "agent": "better"}
_RELEASES = {
    "better": "A release that corrects typos and prefers the policy to old articles",
    "broken": "The same, deployed with a stale index and without its scope filter",
}


@click.command()
@store_option
@tracked_option
@json_option
def demo(store: str | None, tracked: bool | None, as_json: bool) -> None:
    """Run the bundled example: a good release passes and a broken one is blocked. Needs no key or network.

    \b
    Example: passline demo
    """
    comparisons, baseline = {}, "baseline"
    for candidate, title in _RELEASES.items():
        if not as_json:
            click.secho(f"\n== {title} ==", bold=True)
        comparison = run_flow("evaluate", tracked, str(_EXAMPLES / "support"), candidate, baseline, store=store)
        comparisons[candidate], baseline = comparison, comparison.baseline.run_id
        if not as_json:
            _print_briefly(comparison, store)
    if [comparison.verdict for comparison in comparisons.values()] != ["pass", "fail"]:
        raise PasslineError("The example did not give the verdicts that it should; this installation is damaged")
    if as_json:
        print_json(comparisons)
    else:
        click.echo("\nOpen that report in a browser. To start a suite of your own: passline init my-suite")


def _print_briefly(comparison: "Comparison", store: str | None) -> None:
    from ...lib.display.wording import count, fraction
    from ...lib.gates.verdicts import subject_of
    from ...lib.reports.reports import diagnose
    from ...store.store import Store

    now, before = comparison.candidate, comparison.baseline
    assert before
    click.echo(
        f"Cases passed: {fraction(before.passed, before.cases)} before, {fraction(now.passed, now.cases)} now, "
        f"with {count(comparison.fixes.count, 'fix', 'fixes')} and {count(comparison.regressions.count, 'regression')}."
    )
    for gate in comparison.gates:
        click.echo(f"  {styled_verdict(gate.verdict)}  {gate.name}: {one_line(gate.reason, 100)}")
    if comparison.regressions.count and (diagnosis := diagnose(Store(store), comparison)):
        click.echo(f"Where the {diagnosis.subject} first went wrong:")
        for stage, cases in diagnosis.counts.items():
            if cases:
                click.echo(f"  {stage.name}, {cases:,}: {stage.fault}")
        click.echo("For example:")
        for case in {case.checks[0]: case for case in comparison.regressions.cases}.values():
            click.echo(f"  {case.id} fails {case.checks[0]}: {one_line(case.findings[0].reason, 100)}")
    verdict = styled_verdict(comparison.verdict, comparison.verdict.upper())
    click.echo(f"{verdict}  {subject_of(comparison)}\nReport: {comparison.report}")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--example",
    type=click.Choice(list(_NIGHTLY_SYSTEMS)),
    default="refund",
    show_default=True,
    help="refund is three cases with recorded outputs; support is a working RAG application; "
    "streaming is a service that streams prose with [1] markers; agent holds conversations and calls tools.",
)
def init(folder: Path, example: str) -> None:
    """Copy an example suite to start from.

    \b
    Example: passline init my-suite --example support
    """
    from ...schemas.editors import suite_schema

    source, suite = _EXAMPLES / example, folder / "suite.yaml"
    files = sorted(
        path.relative_to(source) for path in source.rglob("*") if path.is_file() and "__pycache__" not in path.parts
    )
    if taken := [file for file in files if (folder / file).exists()]:
        raise InputError(f"{folder / taken[0]} exists already; choose another folder")
    deployments = folder / "prefect.yaml"
    has_its_own = deployments.exists()
    try:
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, folder / file)
        suite.write_text(_FOR_EDITORS + suite.read_text("utf-8"), "utf-8")
        (folder / _SCHEMA_FILE).write_text(json.dumps(suite_schema(), indent=2) + "\n", "utf-8")
        if not has_its_own:
            deployments.write_text(prefect_file(example, _NIGHTLY_SYSTEMS[example]), "utf-8")
    except OSError as error:
        raise InputError(f"{error.filename} cannot be written: {error.strerror}; choose another folder") from error
    if has_its_own:
        click.echo(f"Kept {deployments}. For deployments to add to it, run `passline init` on an empty folder.")
    else:
        click.echo(f"Wrote {deployments}, with which `passline up` runs the suite nightly and on release.")
    click.echo(f"Wrote {suite} with its cases. Try it:")
    if (source / "service.py").exists():
        click.echo(
            f"  python3 {shlex.quote(str(folder / 'service.py'))}    # leave it running, and in another terminal:"
        )
    click.echo(f"  passline run {shlex.quote(str(suite))} --candidate broken --baseline baseline")


@click.command()
def schema() -> None:
    """Print the suite file's JSON Schema, with which an editor completes and checks it.

    \b
    Example: passline schema > suite.schema.json
    """
    from ...schemas.editors import suite_schema

    print_json(suite_schema())


COMMANDS = [demo, init, schema]
