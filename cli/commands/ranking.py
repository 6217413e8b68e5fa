"""`rank`."""

import json
from contextlib import suppress
from typing import Any

import click

from ..options import (
    dask_option,
    json_option,
    reuse_option,
    reveal_option,
    selection_options,
    store_option,
    tracked_option,
    trials_option,
    version_option,
)
from ..terminal import print_json
from ..tracking import run_flow

_NOT_FOR_A_DRY_RUN = "out", "reveal", "dask"


def _parse_grid(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, list[Any]]:
    grid: dict[str, list[Any]] = {}
    for pair in given:
        key, _equals, listed = pair.partition("=")
        grid.setdefault(key, []).extend(_values(pair, listed, are_json=key.startswith("params.")))
    return grid


def _values(pair: str, listed: str, are_json: bool) -> list[Any]:
    """A version stays as it is written, so that 1.10 is not 1.1."""
    if are_json and listed.strip():
        with suppress(ValueError):  # as a whole first, since a value may hold commas
            return json.loads(f"[{listed}]")
    words = [word.strip() for word in listed.split(",")]
    if not all(words):
        raise click.BadParameter(f"'{pair}' should be PART=A,B with no empty value")
    if are_json and any(word[0] in '[{"' for word in words):
        raise click.BadParameter(f"in '{pair}', one value looks like JSON, so all must be; put texts in double quotes")
    return [_scalar(word) for word in words] if are_json else words


def _scalar(word: str) -> Any:
    try:
        return json.loads(word)
    except ValueError:
        return word


@click.command()
@click.argument("suite")
@click.option(
    "--candidate",
    "candidates",
    required=True,
    multiple=True,
    metavar="SYSTEM",
    help="A system to rank. May be repeated.",
)
@click.option(
    "--vary",
    multiple=True,
    metavar="PART=A,B",
    callback=_parse_grid,
    help="Try each of these as the app, prompt, model or index version, or as params.NAME. May be repeated.",
)
@selection_options
@trials_option
@version_option("every variant")
@reuse_option
@click.option("--dry-run", is_flag=True, help="Show the calls, the first requests and a cost estimate; call nothing.")
@click.option("--out", metavar="DIR", help="Also write ranking.json and ranking.html here.")
@reveal_option
@dask_option
@store_option
@tracked_option
@json_option
def rank(dry_run: bool, tracked: bool | None, as_json: bool, candidates: tuple[str, ...], **options: Any) -> None:
    """Run several systems, or one over a grid, on the same cases, and rank them by quality and cost.

    It decides no release, so it exits 0 when it has finished.

    \b
    Example: passline rank suite.yaml --candidate model --vary model=small,large --vary params.temperature=0,0.7
    """
    options["candidates"] = list(candidates)
    if dry_run:
        planned = run_flow("dry_rank", False, **{key: options[key] for key in options if key not in _NOT_FOR_A_DRY_RUN})
        from ..planned import print_dry_ranking

        (print_json if as_json else print_dry_ranking)(planned)
        return
    ranking = run_flow("rank", tracked, **options)
    from ..ranking import print_ranking

    (print_json if as_json else print_ranking)(ranking)


COMMANDS = [rank]
