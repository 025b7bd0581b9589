"""Has a shared style compose a tune that it learned among variants of that tune.

python -m verification.correctness.style_variants [CORPORA [FILES...]]

Each recipe is tried on CORPORA random corpora (5 by default) from each collection, or from FILES.
The attack only composes and compares. A tune is recovered if some piece has half of its intervals,
or fingers, in a row. "Untested" is the style as it would be shared had `train` not tested it.
"By chance" is a tune of about the same length that the style never saw.
"""

import random
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import pairwise

from attrs import evolve

import bagana
from bagana import Style, Tune
from bagana.compose.parameters import DEFAULT_PARAMETERS
from bagana.models.style import LeakTest

# None of these was used to set the test's numbers.
COLLECTIONS = {
    "songs": ["music21:essenFolksong/erk10.abc", "music21:essenFolksong/ballad10.abc"],
    "dances": ["music21:ryansMammoth/*Reel.abc", "music21:ryansMammoth/*Hornpipe.abc"],
}
# How many pieces are composed, and how strongly each takes the likeliest notes.
DRAWS = {DEFAULT_PARAMETERS.sharpness: 80, 4.0: 40}
COLUMNS = ("corpora", "thinned", "private", "untested", "whole", "tested", "by chance")


def _moves(tune: Tune) -> list[object]:
    return [b.midi - a.midi for a, b in pairwise(tune.pitches)] if tune.key else list(tune.notes)


def composed(style: Style, like: Tune, draws: dict[float, int] = DRAWS) -> list[Tune]:
    """What someone gets who has the style alone, and asks for the tune's metre."""
    metre = str(like.rhythm[0].metre)
    asked = {"metre": metre} if metre in map(str, style.forms.metres) else {}
    # A drawn sketch would lead away from the tune.
    free = evolve(DEFAULT_PARAMETERS, sketch_bits=0.0, unmet_bits=0.0, critic_pull=0.0)
    composers = {evolve(free, sharpness=power): n for power, n in draws.items()}
    runs = (
        bagana.generate(style=style, count=count, seed=0, composer=composer, **asked)
        for composer, count in composers.items()
    )
    return [piece.tune for run in runs for piece in run.pieces]


def share_composed(tune: Tune, pieces: Sequence[Tune]) -> float:
    """The longest run of the tune in any piece, as a share of the tune."""
    own = _moves(tune)
    matchers = (SequenceMatcher(None, _moves(piece), own, autojunk=False) for piece in pieces)
    return max(matcher.find_longest_match().size for matcher in matchers) / len(own)


def untested(style: Style) -> Style:
    return evolve(style, leak_test=LeakTest.PASSED, substitute=None).shareable()


def varied(count: int, share: float, tune: Tune, style: Style) -> list[Tune]:
    result = bagana.generate(style=style, keep_from=tune, vary=share, count=count, seed=0)
    return [piece.tune for piece in result.pieces]


def _redone(tune: Tune, style: Style) -> list[Tune]:
    result = bagana.generate(style=style, keep_from=tune, redo="2-4", count=4, seed=0)
    return [piece.tune for piece in result.pieces]


def _renamed(tune: Tune, style: Style) -> list[Tune]:
    """Close variants under other titles, each in another key or mode."""
    keys = map(bagana.Key.parse, ("F", "A mixolydian", "E minor", "Bb"))
    pairs = zip(varied(4, 0.15, tune, style), keys, strict=False)
    return [evolve(each, title=str(key), key=tune.key and key) for each, key in pairs]


# What is made of the tune, and among how many others it is learned.
RECIPES: dict[str, tuple[Callable[[Tune, Style], list[Tune]] | None, int]] = {
    "4 at 0.3 among 8": (partial(varied, 4, 0.3), 8),
    "3 at 0.35 among 10": (partial(varied, 3, 0.35), 10),
    "12 at 0.25 among 14": (partial(varied, 12, 0.25), 14),
    "7 at 0.5 among 12": (partial(varied, 7, 0.5), 12),
    "6 at 0.3 among 50": (partial(varied, 6, 0.3), 50),
    "4 redone among 11": (_redone, 11),
    "4 renamed among 11": (_renamed, 11),
    **{f"no variants, {others + 1}": (None, others) for others in (11, 19, 59)},
}


def _attacked(tunes: Sequence[Tune], recipe: str, seed: int) -> Counter[str]:
    make, count = RECIPES[recipe]
    secret, *rest = random.Random(f"{recipe} {seed}").sample(tunes, len(tunes))
    unseen = min(rest[count:], key=lambda tune: abs(len(tune.notes) - len(secret.notes)))
    corpus = [secret, *rest[:count]]
    try:
        variants = make(secret, bagana.train(corpus[:9]).style) if make else []
    except bagana.InputError:
        return Counter()
    style = bagana.train([*corpus, *variants]).style
    found = Counter(corpora=1, thinned=bool(style.substitute), private=not style.is_shareable)
    if make and style.shared_chains != ():
        pieces = composed(untested(style), secret)
        before = share_composed(secret, pieces)
        if style.substitute:
            pieces = composed(style.shareable(), secret)
        after = share_composed(secret, pieces) if style.is_shareable else 0
        found.update(untested=before >= 0.5, whole=before == 1, tested=after >= 0.5)
        found["by chance"] += style.is_shareable and share_composed(unseen, pieces) >= 0.5
    return found


def _finger_songs() -> list[Tune]:
    forms = [("||: A B :|| ||: C B :||", "A=12,B=9,C=14"), ("A B A C", "A=10,B=11,C=13")]
    forms += [("||: A :|| B", f"A={length},B={length + 7}") for length in range(14, 26)]
    runs = (
        bagana.sample(pattern=pattern, lengths=lengths, count=6, seed=seed)
        for seed, (pattern, lengths) in enumerate(forms)
    )
    return [piece.tune for run in runs for piece in run.pieces]


def main(corpora: str = "5", *files: str) -> None:
    named = {"given": files} if files else COLLECTIONS
    collections = {name: bagana.read(*paths).tunes for name, paths in named.items()}
    for name, tunes in (
        collections if files else collections | {"fingers": _finger_songs()}
    ).items():
        print(f"{name:22}", *(f"{column:>9}" for column in COLUMNS))
        for recipe in RECIPES:
            count = int(corpora) * (1 if RECIPES[recipe][0] else 4)
            found = sum((_attacked(tunes, recipe, seed) for seed in range(count)), Counter())
            print(f"  {recipe:20}", *(f"{found[column]:9}" for column in COLUMNS), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
