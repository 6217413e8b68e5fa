"""Writing corrected labels into a dataset's own file, and leaving the rest of it as it is."""

import csv
import io
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from ...schemas.errors import InputError
from ...schemas.sources import FILE_ENDINGS, DatasetSource
from ...schemas.values import as_text
from ...store.store import Store
from ...store.workspace import Workspace
from ..readers.documents import as_written, parse_json, parse_yaml
from ..suites.confinement import EXAMPLES
from .versions import attach_dataset

Changes = dict[str, dict[str, Any]]
"""By case id, then by label. None takes a label away."""


def edit_file(store: Store, source: DatasetSource, changes: Changes, version: str) -> bool:
    """Replace the file, but only with one that reads as exactly that version. False if it is left as it is."""
    path = Path(source.path).resolve()
    edit = _EDITORS.get(source.format or FILE_ENDINGS.get(path.suffix.lower(), ""))
    if not edit or not path.is_file() or path.is_relative_to(EXAMPLES.resolve()):
        return False
    try:
        original = path.read_bytes()
        text = original.decode("utf-8-sig")
        with TemporaryDirectory(dir=path.parent, prefix=".passline-") as folder, Workspace(store) as space:
            draft = Path(folder, path.name)
            draft.write_bytes(original.removesuffix(text.encode()) + edit(text, changes).encode())
            if attach_dataset(space, "edited", source.model_copy(update={"path": str(draft)})) != version:
                return False
            if path.read_bytes() != original or not os.access(path, os.W_OK):
                return False
            shutil.copymode(path, draft)
            draft.replace(path)
    except (OSError, UnicodeError, InputError, csv.Error):
        return False
    return True


def _edit_lines(text: str, changes: Changes) -> str:
    lines = text.split("\n")
    for number, line in enumerate(lines):
        case = parse_json(line, "a line") if line.strip() else None
        if isinstance(case, dict) and (own := changes.get(str(as_text(case.get("id"))))):
            kept = {name: value for name, value in (case | own).items() if value is not None or name not in own}
            lines[number] = as_written(kept) + "\r" * line.endswith("\r")
    return "\n".join(lines)


def _edit_yaml(text: str, changes: Changes) -> str:
    """By the places of its nodes, since writing the document again would lose its comments and its layout."""
    _, root = parse_yaml(text, "the file")
    cases = root.value[0][1] if isinstance(root, yaml.MappingNode) and root.value else root
    edits: list[tuple[int, int, str]] = []
    for case in cases.value if isinstance(cases, yaml.SequenceNode) else ():
        start, end = case.start_mark.index, case.end_mark.index
        # Without what `<<` brings in, which belongs to other cases too.
        written = [(key, value) for key, value in case.value if start <= key.start_mark.index < end]
        fields = {key.value: (key, value) for key, value in written}
        if "id" not in fields:
            continue
        for name, label in changes.get(fields["id"][1].value, {}).items():
            entry = f"{name}: {as_written(label)}"
            if name in fields:
                edits.append((fields[name][0].start_mark.index, _end_of(fields[name][1], text), entry))
            else:
                key, value = fields["id"]
                parting = (
                    ", " if case.flow_style else ("\r\n" if "\r\n" in text else "\n") + " " * key.start_mark.column
                )
                edits.append((value.end_mark.index, value.end_mark.index, parting + entry))
    for start, end, entry in sorted(edits, reverse=True):
        text = text[:start] + entry + text[end:]
    return text


def _end_of(node: yaml.Node, text: str) -> int:
    """A block's own end lies past the comments and the indentation that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end_of(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1], text)
    return len(text[: node.end_mark.index].rstrip())


def _edit_sheet(text: str, changes: Changes) -> str:
    first = text.partition("\n")[0]
    delimiter, ending = max(",;\t", key=first.count), "\r\n" if first.endswith("\r") else "\n"
    header, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    names = [name.strip().lower() for name in header]
    added = sorted({name for own in changes.values() for name in own} - {*names})
    names += added
    for row in filter(None, rows):
        row += [""] * (len(names) - len(row))
        for name, label in changes.get(dict(zip(names, row, strict=False)).get("id", "").strip(), {}).items():
            row[names.index(name)] = "" if label is None else label if isinstance(label, str) else as_written(label)
    edited = io.StringIO()
    csv.writer(edited, delimiter=delimiter, lineterminator=ending).writerows([header + added, *rows])
    return edited.getvalue()


_EDITORS: dict[str, Callable[[str, Changes], str]] = {"jsonl": _edit_lines, "yaml": _edit_yaml, "csv": _edit_sheet}
