"""Keeping a configuration's secrets out of the files that are written, which will be committed."""

import re
from typing import Any

from ..redaction.detectors import keys
from ..suites.placeholders import map_texts, sounds_secret
from .account import Account

HIDDEN = "[secret]"
_SHORTEST = 6  # anything shorter would be found in ordinary words


class Secrets:
    def __init__(self, account: Account) -> None:
        self._account = account
        self._known: set[str] = set()
        self._variables: dict[str, str] = {}

    def learn(self, settings: Any) -> None:
        """Remember what has a secret's name, so that it is known wherever else it stands."""
        map_texts(settings, lambda text, key: is_secret(key, text) and self._known.update((text, text.split()[-1])))

    def variable(self, name: str, value: str, place: str) -> str:
        """The name of an environment variable to hold the value. Two values never share one."""
        name = stem = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_").upper()
        while self._variables.setdefault(name, value) != value:
            name = f"{stem}_{len(self._variables)}"
        self._account.ask(place, f"Set the environment variable {name} to this value, which was not copied.")
        return name

    def hidden(self, value: Any) -> Any:
        """A JSON value without the known secrets, and without anything shaped like a key."""
        known = sorted((secret for secret in self._known if len(secret) >= _SHORTEST), key=len, reverse=True)

        def hide(text: str, _: str) -> str:
            for secret in known:
                text = text.replace(secret, HIDDEN)
            return re.sub(r"""[^\s"'`${}]{16,}""", lambda word: HIDDEN if any(keys(word[0])) else word[0], text)

        return map_texts(value, hide)


def is_secret(key: str, value: Any) -> bool:
    """Not where the value only names a variable."""
    if not isinstance(value, str) or not value.strip() or key.endswith("Envar"):
        return False
    return sounds_secret(key) and not re.fullmatch(r"(?:\w+ )?\{\{.*\}\}", value)
