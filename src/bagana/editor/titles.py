"""Titles that tell new tunes, variations and copies apart."""

import re
from collections.abc import Iterator
from itertools import count

from bagana.editor.state import EditorState

CHOICES = 4
_SUFFIX = re.compile(r" \((variation|copy)( [0-9]+)?\)$")


def _taken(state: EditorState) -> set[str]:
    offered = state.offer.tunes if state.offer else ()
    return {tune.name for tune in (*offered, *(draft.tune for draft in state.drafts))}


def _numbers(state: EditorState, before: str, after: str = "") -> Iterator[int]:
    """Numbers that no title has. They start a new four, so that no key plays another's number."""
    pattern = re.compile(f"{re.escape(before)}([0-9]{{1,9}}){re.escape(after)}")
    used = (int(found[1]) for found in map(pattern.match, _taken(state)) if found)
    return count(-(-max(used, default=0) // CHOICES) * CHOICES + 1)


def new_titles(state: EditorState, kinds: list[str]) -> list[str]:
    """Such as `Jig 3`, for tunes of these kinds."""
    first = max(next(_numbers(state, f"{kind} ")) for kind in set(kinds))
    return [f"{kind} {number}" for number, kind in enumerate(kinds, first)]


def variation_titles(state: EditorState, title: str) -> Iterator[str]:
    """Such as `Jig 3 (variation 2)`."""
    before = f"{_SUFFIX.sub('', title)} (variation "
    return (f"{before}{number})" for number in _numbers(state, before, ")"))


def copy_title(state: EditorState, title: str) -> str:
    """Such as `Jig 3 (copy)`, and then `Jig 3 (copy 2)`."""
    stem, taken = re.sub(r" \(copy( [0-9]+)?\)$", "", title), _taken(state)
    titles = (f"{stem} (copy{f' {n}' if n > 1 else ''})" for n in count(1))
    return next(each for each in titles if each not in taken)
