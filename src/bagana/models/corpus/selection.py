"""Which tunes one style learns from, and in what order their symbols stand."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, compress
from pathlib import Path

from attrs import frozen

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.symbols import Word, plain_symbol, split_symbols
from bagana.core.tunes.tune import Notice, Tune

_REASONS = 5


@frozen
class Selection:
    """The tunes to learn from, and why each of the rest is left out."""

    tunes: tuple[Tune, ...]
    duplicates: tuple[Notice, ...]
    unsuited: tuple[Notice, ...]


def left_out(tune: Tune, why: object) -> Notice:
    """A notice that a tune was left out, under its place in its file or else its title."""
    return Notice(tune.origin or tune.title, str(why))


def passed_over(
    tunes: Sequence[Tune], kept: Sequence[Tune], why: Callable[[Tune], str]
) -> list[Notice]:
    """A notice for each of the tunes that is not among those kept."""
    own = set(map(id, kept))
    return [left_out(tune, why(tune)) for tune in tunes if id(tune) not in own]


def select_tunes(tunes: Sequence[Tune]) -> Selection:
    """Leave out duplicates, tunes of one note, and tunes that do not fit the others' alphabet."""
    limits.CORPUS_WRITTEN.check(sum(len(tune.notes) for tune in tunes))
    for played_so_far in accumulate(len(tune.form.played) for tune in tunes):
        limits.CORPUS_PLAYED.check(played_so_far)
    why = "It has only one note, so there is no melody to learn."
    short = [left_out(tune, why) for tune in tunes if len(tune.form.played) < 2]
    distinct, duplicates = _distinct([tune for tune in tunes if len(tune.form.played) > 1])
    chosen, unsuited = of_one_alphabet(distinct)
    return Selection(tuple(chosen), tuple(duplicates), (*short, *unsuited))


def of_one_alphabet(tunes: Sequence[Tune]) -> tuple[list[Tune], list[Notice]]:
    """Keep the pitched or the unpitched tunes, whichever are more, within the alphabet limit."""
    pitched = 2 * sum(bool(tune.key) for tune in tunes) >= len(tunes)
    kinds = ("pitches", "fingers or other symbols")
    usual, other = kinds if pitched else reversed(kinds)
    why = f"It has {other}, and most of the tunes have {usual}. Learn a style from each kind."
    mixed = [left_out(tune, why) for tune in tunes if bool(tune.key) != pitched]
    tunes = [tune for tune in tunes if bool(tune.key) == pitched]
    most = limits.ALPHABET.most
    users = Counter(chain.from_iterable(tune.used_notes for tune in tunes))
    rarest = {symbol for symbol, _ in users.most_common()[most:]}
    wide = [not rarest.isdisjoint(tune.notes if rarest else ()) for tune in tunes]
    why = f"It uses rare notes, and one style can hold only {most} symbols or pitches."
    kept = [tune for tune, is_wide in zip(tunes, wide, strict=True) if not is_wide]
    return kept, [*(left_out(tune, why) for tune in compress(tunes, wide)), *mixed]


def no_tunes_error(purpose: str, skipped: Sequence[Notice], paths: Sequence[Path]) -> InputError:
    """The error to raise when no usable tune is left, with the first few reasons."""
    if not skipped:
        where = f" in {', '.join(map(str, paths))}" if paths else ""
        return InputError(f"There are no tunes{where}. Name files or folders that hold some.")
    more = [f"and {len(skipped) - _REASONS} more"] if len(skipped) > _REASONS else []
    reasons = map(str, skipped[:_REASONS])
    return InputError("\n  ".join([f"There is no tune to {purpose}.", *reasons, *more]))


def stated_alphabet(alphabet: str | Sequence[object] | None) -> Word | None:
    """The symbols that a user listed from low to high."""
    if alphabet is None:
        return None
    typed = split_symbols(alphabet) if isinstance(alphabet, str) else map(str, alphabet)
    symbols = tuple(map(plain_symbol, typed))
    if not symbols or len(set(symbols)) < len(symbols):
        why = "List the alphabet from low to high, each symbol once, as in 'do re mi'."
        raise InputError(why, "alphabet")
    return symbols


def alphabet_for(tunes: Sequence[Tune], stated: Word | None, fingers: Word) -> Word | None:
    """Unpitched tunes' symbols from low to high: as stated, or else the bagana's fingers."""
    if tunes[0].key:
        return None
    return stated or (fingers if all(set(fingers).issuperset(t.notes) for t in tunes) else None)


def _distinct(tunes: Sequence[Tune]) -> tuple[list[Tune], list[Notice]]:
    """A duplicate has another tune's mode and its written or played notes, in whatever key."""
    seen: dict[object, int] = {}
    kept: list[Tune] = []
    duplicates = []
    for tune in tunes:
        mode, rows = tune.key and tune.key.mode, [tune.notes]
        if len(tune.form.played) > len(tune.notes):
            rows.append(tune.played)
        first = min(seen.setdefault((mode, row), len(kept)) for row in rows)
        if first == len(kept):
            kept.append(tune)
        else:
            seen.update({(mode, row): first for row in rows})
            original = kept[first].origin or kept[first].title
            duplicates.append(left_out(tune, f"A duplicate of {original}, so counted once."))
    return kept, duplicates
