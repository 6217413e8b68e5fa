"""The systems to be ranked: each candidate under each combination of the values that are varied."""

from dataclasses import dataclass
from itertools import combinations, product
from math import prod
from typing import Any

from ...schemas.errors import InputError
from ...schemas.systems import Versions
from ...schemas.values import as_output, as_text, canonical_json
from ..suites.loading import SuiteFile
from ..suites.placeholders import map_texts, sounds_secret
from ..suites.resolving import resolve_named

MAX_VARIANTS = 64
PARAMS = "params."


@dataclass(frozen=True)
class Variant:
    name: str
    system: str
    versions: Versions
    params: dict[str, Any]
    """By their paths, such as `reasoning.effort`."""


def variants_of(file: SuiteFile, candidates: list[str], vary: dict[str, list[Any]], fixed: Versions) -> list[Variant]:
    given = fixed.model_dump(exclude_none=True)
    _refuse_repeats("--candidate", candidates)
    for key, values in vary.items():
        _check(key, values, given)
    total = len(candidates) * prod(map(len, vary.values()))
    if total < 2:
        raise InputError("A ranking needs two systems or more: repeat --candidate, or add --vary PART=A,B")
    if total > MAX_VARIANTS:
        raise InputError(f"That makes {total:,} variants, and a ranking takes up to {MAX_VARIANTS}")
    variants = []
    for system in candidates:
        own = []
        for values in product(*vary.values()):
            chosen = dict(zip(vary, values, strict=True))
            words = [f"{key.removeprefix(PARAMS)}={as_output(value)}" for key, value in chosen.items()]
            versions = Versions(**given, **{key: value for key, value in chosen.items() if not key.startswith(PARAMS)})
            params = {key.removeprefix(PARAMS): value for key, value in chosen.items() if key.startswith(PARAMS)}
            own.append(Variant(" ".join([system] * (len(candidates) > 1) + words), system, versions, params))
        _refuse_twins(file, own)
        variants += own
    return variants


def _check(key: str, values: list[Any], fixed: dict[str, str]) -> None:
    if not key.startswith(PARAMS) and key not in Versions.model_fields:
        parts = ", ".join(Versions.model_fields)
        raise InputError(f"--vary takes {parts} or {PARAMS}NAME, and not '{key}'; for a parameter, write {PARAMS}{key}")
    if not all(key.split(".")):
        raise InputError(f"--vary {key} lacks a name; write one like {PARAMS}temperature")
    if key in fixed:
        raise InputError(f"{key} is given to both --vary and --version")
    if not values:
        raise InputError(f"--vary {key} has no value")
    try:
        canonical_json(values).encode()
    except (TypeError, ValueError) as error:
        raise InputError(f"--vary {key} has a value that JSON cannot hold ({error})") from error
    _refuse_repeats(f"--vary {key}", [as_output(value) for value in values])
    if not key.startswith(PARAMS):
        if wrong := [value for value in values if not (isinstance(text := as_text(value), str) and text.strip())]:
            raise InputError(f"--vary {key}: a version is a text that is not blank, and not {wrong[0]!r}")
    elif map_texts(values, lambda text, name: None if sounds_secret(name) else text, key.rpartition(".")[2]) != values:
        raise InputError(f"--vary {key} looks like a secret, and a variant's values are stored and shown")


def _refuse_repeats(option: str, values: list[str]) -> None:
    if repeated := [value for value in values if values.count(value) > 1]:
        raise InputError(f"{option} has '{repeated[0]}' twice")


def _refuse_twins(file: SuiteFile, variants: list[Variant]) -> None:
    """A version that no setting reads is only a label, and chance would then pick the better of two equals."""
    resolved = (resolve_named(file, each.system, each.versions, each.params) for each in variants)
    called = [system.settings.model_dump_json(exclude={"versions"}) for system in resolved]
    for (one, as_one), (other, as_other) in combinations(zip(variants, called, strict=True), 2):
        if as_one == as_other:
            parts = [part for part, value in one.versions if value != getattr(other.versions, part)]
            advice = f"; use ${{version.{parts[0]}}} in its settings" if parts else ""
            raise InputError(
                f"{file.path}: systems.{one.system} would be called alike for '{one.name}' and '{other.name}'{advice}"
            )
