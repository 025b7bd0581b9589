"""Which tunes one style learns from: distinct ones of one kind, and by default of one mode."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain, compress

from attrs import frozen

from bagana.core import limits
from bagana.core.music.tune import Notice, Tune

_UNPITCHED = "fingers or other symbols"


@frozen
class Choice:
    """The tunes to learn from, and the rest. `modes` counts the distinct tunes in each mode."""

    tunes: tuple[Tune, ...]
    modes: tuple[tuple[str, int], ...]
    duplicates: tuple[Notice, ...]
    unsuited: tuple[Notice, ...]


def _place(tune: Tune) -> str:
    return tune.origin or tune.title


def _kind(tune: Tune) -> str:
    return tune.key.mode if tune.key else _UNPITCHED


def _distinct(tunes: Sequence[Tune]) -> tuple[list[Tune], list[Notice]]:
    """A duplicate has another tune's mode and its written or played notes, in whatever key."""
    seen: dict[object, int] = {}
    kept: list[Tune] = []
    duplicates = []
    for tune in tunes:
        rows = [tune.notes]
        if len(tune.form.played) > len(tune.notes):
            rows.append(tune.played)
        first = min(seen.setdefault((_kind(tune), row), len(kept)) for row in rows)
        if first == len(kept):
            kept.append(tune)
        else:
            seen.update({(_kind(tune), row): first for row in rows})
            why = f"A duplicate of {_place(kept[first])}, so counted once."
            duplicates.append(Notice(_place(tune), why))
    return kept, duplicates


def _within_one_alphabet(tunes: Sequence[Tune]) -> tuple[list[Tune], list[Notice]]:
    """If there are too many symbols, the tunes that use the rarest go, and the run goes on."""
    most = limits.ALPHABET.most
    users = Counter(chain.from_iterable(dict.fromkeys(tune.notes) for tune in tunes))
    rarest = {symbol for symbol, _ in users.most_common()[most:]}
    wide = [not rarest.isdisjoint(tune.notes if rarest else ()) for tune in tunes]
    why = f"It uses rare notes, beyond the limit of {most} symbols in one alphabet."
    kept = [tune for tune, is_wide in zip(tunes, wide, strict=True) if not is_wide]
    return kept, [Notice(_place(tune), why) for tune in compress(tunes, wide)]


def choose(tunes: Sequence[Tune], every_mode: bool = False) -> Choice:
    """Pitches and fingers share no alphabet, so the commoner of the two is learned."""
    for heard in accumulate(len(tune.form.played) for tune in tunes):
        limits.CORPUS_PLAYED.check(heard)
    short = "It has one note, so no transition to learn."
    unsuited = [Notice(_place(tune), short) for tune in tunes if len(tune.form.played) < 2]
    distinct, duplicates = _distinct([tune for tune in tunes if len(tune.form.played) > 1])
    kinds = Counter(map(_kind, distinct))
    unpitched = kinds.pop(_UNPITCHED, 0)
    modes = tuple(sorted(kinds.items(), key=lambda item: (-item[1], item[0])))
    pitched = kinds.total() >= unpitched
    wanted = [mode for mode, _ in modes[: None if every_mode else 1]] if pitched else [_UNPITCHED]
    for tune in distinct:
        if (kind := _kind(tune)) in wanted:
            continue
        if pitched and tune.key:
            why = f"It is in {kind}, and the commonest mode is {wanted[0]}. Choose with --mode."
        else:
            own, other = (_UNPITCHED, "pitches") if pitched else ("pitches", _UNPITCHED)
            why = f"It has {own}, and the style is of {other}. Train on each kind apart."
        unsuited.append(Notice(_place(tune), why))
    chosen, too_wide = _within_one_alphabet([t for t in distinct if _kind(t) in wanted])
    return Choice(tuple(chosen), modes, tuple(duplicates), (*too_wide, *unsuited))
