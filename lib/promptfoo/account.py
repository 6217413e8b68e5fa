"""What a conversion could not carry over, and what it carried over with a difference."""

from dataclasses import dataclass, field

from ..display.text import one_line
from ..display.wording import some


class NoEquivalent(Exception):
    """Something cannot be carried over. The message says why, and quotes no value, which might be a secret."""


@dataclass
class Account:
    """Each finding has the places in the configuration that it is about."""

    left: dict[str, list[str]] = field(default_factory=dict)
    different: dict[str, list[str]] = field(default_factory=dict)
    to_do: dict[str, list[str]] = field(default_factory=dict)
    lacks_tests: bool = False
    """Whether something is lost that no one case stands for."""

    def leave(self, place: str, why: object) -> None:
        _add(self.left, place, why)

    def lose_tests(self, place: str, why: object) -> None:
        self.leave(place, why)
        self.lacks_tests = True

    def differ(self, place: str, how: str) -> None:
        _add(self.different, place, how)

    def ask(self, place: str, what: str) -> None:
        _add(self.to_do, place, what)

    def text(self, places_shown: int | None = None) -> str:
        sections = {
            "Not carried over": self.left,
            "Carried over with a difference": self.different,
            "To do": self.to_do,
        }
        return "\n".join(
            f"## {title}\n\n"
            + "".join(
                f"- {finding}\n  - {some(places, shown=places_shown or len(places))}\n"
                for finding, places in findings.items()
            )
            for title, findings in sections.items()
            if findings
        )


def _add(findings: dict[str, list[str]], place: str, finding: object) -> None:
    places = findings.setdefault(one_line(finding), [])
    if (place := one_line(place)) not in places:
        places.append(place)
