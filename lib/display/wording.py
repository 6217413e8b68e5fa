"""Figures and lists as every message and report words them."""

from collections.abc import Sequence
from decimal import Decimal


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """One decimal, with more where one would round to all or nothing."""
    for decimals in range(1, 7):
        text = f"{share * 100:.{decimals}f}"
        if share in (0, 1) or float(text) not in (0, 100):
            return f"{text}%"
    return f"{share:%}"


def fraction(part: int, whole: int) -> str:
    return f"{part:,}/{whole:,}" + (f" ({percent(part / whole)})" if whole else "")


def points(difference: float) -> str:
    return f"{difference * 100:+z.1f}"


def some(names: Sequence[str], total: int | None = None, shown: int = 5) -> str:
    """The first few names, and how many more there are."""
    rest = (len(names) if total is None else total) - len(names[:shown])
    return ", ".join(names[:shown]) + (f" and {rest:,} more" if rest > 0 else "")


def money(value: float | None) -> str:
    """Four digits, and never an exponent."""
    if value is None:
        return "unknown"
    return f"{value:,.0f}" if value >= 1000 else f"{Decimal(f'{value:.4g}'):,f}"


def amount(name: str, value: float | None) -> str:
    """A figure in the unit that its name tells."""
    if value is None:
        return "unknown"
    if name.endswith("_rate"):
        return percent(round(value, 9))
    return f"{value:,.{0 if value >= 100 else 1}f} ms" if name.endswith("_ms") else money(value)
