"""Paths into a row, such as `inputs.question`, `choices[0].text` and `facts[*][0]`."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from ...schemas.values import path_steps
from .cells import structure_in
from .documents import Repeating

Steps = tuple[str | int | None, ...]
"""Keys and positions. None stands for every item of a list."""

ABSENT: Any = object()


@cache
def steps_of(column: str) -> Steps:
    """What is not written as a path is a column's name. `$` is the whole row."""
    head = re.split(r"[.\[]", column)[0]
    steps: list[str | int | None] = [] if head == "$" else [head]
    with suppress(ValueError):
        for number, part in enumerate(column.removeprefix(head).split("[*]")):
            steps += [None] * bool(number) + list(path_steps(f"${part}"))
        return tuple(steps)
    return (column,)


def picked(value: Any, steps: Steps, path: str) -> Any:
    """ABSENT where a key or a position is. Any other misfit is refused, since a label would be lost with it."""
    for number, step in enumerate(steps):
        if (value := _opened(value, path)) is None:
            return ABSENT
        if not isinstance(value, dict if isinstance(step, str) else list):
            wanted = f"an object with '{step}'" if isinstance(step, str) else "a list"
            raise ValueError(f"{path}: expected {wanted}, and found {_kind(value)}")
        if isinstance(value, Repeating):
            raise ValueError(f"{path}: {value.problem}")
        if step is None:
            items = [picked(item, steps[number + 1 :], path) for item in value]
            if any(item is ABSENT for item in items):
                raise ValueError(f"{path}: item {items.index(ABSENT) + 1} of the list has nothing there")
            return items
        try:
            value = value[step]  # pyright: ignore[reportArgumentType, reportCallIssue]
        except LookupError:
            return ABSENT
    return value


def without(value: Any, paths: list[Steps]) -> Any:
    """What the paths leave of a value, or ABSENT. A list goes whole with any of its items."""
    if not all(steps and isinstance(steps[0], str) for steps in paths):
        return ABSENT
    if not isinstance(value := _opened(value, str(paths[0][0])), dict):
        return ABSENT if value is None else value
    left = {}
    for key, item in value.items():
        inside = [steps[1:] for steps in paths if steps[0] == key]
        if (rest := without(item, inside) if inside else item) is not ABSENT:
            left[key] = rest
    return left or ABSENT


def _opened(value: Any, path: str) -> Any:
    if not isinstance(value, str):
        return value
    text = value.strip()
    return structure_in(path, text) if text.startswith(("[", "{")) else value if text else None


def _kind(value: Any) -> str:
    return {dict: "an object", list: "a list"}.get(type(value), "text" if isinstance(value, str) else "a single value")
