"""A configuration's prompts, each as a system prompt and a user's turn."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .account import Account, NoEquivalent
from .files import Configuration, data_in, is_code, listed, mapping, matching, text_in

_NAMES_A_FILE = re.compile(r"file://.*|[a-z]+://\S+|exec:.*|[^\s{]+\.(?:txt|md|j2|jsonl?|ya?ml|csv)")
_BETWEEN_PROMPTS = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)
A_CONVERSATION = re.compile(r"""\s*(?:\[.*?["']role["']\s*:|- role:)""", re.DOTALL)


@dataclass(frozen=True)
class Prompt:
    place: str
    name: str
    label: str
    """What a provider's `prompts` calls it."""
    user: str
    system: str | None
    config: dict[str, Any]


def read_prompts(configuration: Configuration, account: Account) -> list[Prompt]:
    given = configuration.keys.get("prompts") or "{{prompt}}"
    if isinstance(given, dict):
        given = [{"id": source, "label": label} for source, label in given.items()]
    prompts, number = [], 0
    for index, entry in enumerate(listed(given)):
        place = f"prompts[{index}]"
        try:
            entry = {"raw": entry} if isinstance(entry, str) else mapping(configuration.followed(entry), "A prompt")
            config, label = mapping(entry.get("config"), "Its config"), str(entry.get("label") or "")
            contents = list(_contents(configuration.folder, entry.get("raw") or entry.get("id")))
        except NoEquivalent as why:
            account.leave(place, f"A prompt. {why}")
            continue
        for part, content in enumerate(contents, 1):
            number += 1
            at = f"{place}, prompt {part}" if len(contents) > 1 else place
            name = label if label and len(contents) == 1 else f"prompt{number}"
            try:
                prompts.append(Prompt(at, name, label or str(entry.get("id", "")), *_turns(content), config))
            except NoEquivalent as why:
                account.leave(at, f"A prompt. {why}")
    return prompts


def _contents(folder: Path, source: Any) -> Iterator[Any]:
    if not isinstance(source, str):
        raise NoEquivalent("It has no text.")
    if not (_NAMES_A_FILE.fullmatch(source) or (is_code(source) and " " not in source)):
        yield source
        return
    for path in matching(folder, source):
        match path.suffix.lower():
            case ".txt":
                yield from filter(None, map(str.strip, _BETWEEN_PROMPTS.split(text_in(path))))
            case ".md" | ".j2" | ".json":
                yield text_in(path)
            case ".jsonl":
                yield from filter(str.strip, text_in(path).split("\n"))
            case ".yaml" | ".yml":
                yield json.dumps(data_in(path))
            case _:
                raise NoEquivalent(f"{path.name} is not a kind of file that is read.")


def _turns(content: str) -> tuple[str, str | None]:
    if not A_CONVERSATION.match(content):
        return content, None
    with suppress(ValueError):
        match json.loads(content):
            case [{"role": "user", "content": str(user)}]:
                return user, None
            case [{"role": "system", "content": str(system)}, {"role": "user", "content": str(user)}]:
                return user, system
    raise NoEquivalent("It is more than a system prompt and one turn of text; give the cases 'messages'.")
