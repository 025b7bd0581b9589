"""What a file has and a tune cannot hold, in a musician's words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from bagana.core.tunes.tune import FilePart

LAST_GRACES = "{} grace note{} at the end"
MARKED_GRACES = "{} mark{} on grace notes"
LOOSE_SLURS = "{} slur{} with only one end on the melody"
LOWER_NOTES = "the lower notes of {} chord{}"
OTHER_VOICES = "{} note{} in the staff's other voices"
_MOST_NAMED = 8


def counted(phrases: Counter[str]) -> Iterator[str]:
    """Phrases such as `{} pedal mark{}`, each filled with its count and any plural ending."""
    return (phrase.format(n, "s" * (n > 1)) for phrase, n in phrases.items() if n)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(name[:40] for name in names[:_MOST_NAMED]) + ", …" * bool(names[_MOST_NAMED:])


def other_parts(parts: Iterable[FilePart]) -> Iterator[str]:
    others = [p.name or f"no. {p.number}" for p in parts if p.notes and not p.is_melody]
    if others:
        yield f"the other part{'s' * (len(others) > 1)} ({_listed(others)})"


def unread_chords(symbols: Iterable[str]) -> Iterator[str]:
    if names := list(dict.fromkeys(symbols)):
        yield f"chords that cannot be read, which stay only as text ({_listed(names)})"
