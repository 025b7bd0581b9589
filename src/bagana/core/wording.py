"""Counts and lists as a sentence has them."""

from collections.abc import Iterable


def count_text(number: int, noun: str) -> str:
    """`1 bar` or `1,200 bars`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def list_text(names: Iterable[str], joint: str = "and") -> str:
    """`A`, `A and B` or `A, B and C`. There must be a name."""
    *others, last = names
    return f"{', '.join(others)} {joint} {last}" if others else last
