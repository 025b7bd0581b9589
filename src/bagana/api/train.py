"""`train`: from files of tunes to a style."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Unpack

from attrs import evolve

from bagana.core.errors import InputError
from bagana.core.music.symbols import Word, split_symbols
from bagana.core.tunes.tune import Notice, Tune
from bagana.core.wording import list_text
from bagana.formats.safe_text import one_line
from bagana.formats.stored.builtin import builtin_style
from bagana.models.chain.rare_words import USUAL_TEST, WordTest
from bagana.models.chain.sharing import FEWEST_SHARED
from bagana.models.corpus.selection import (
    alphabet_for,
    no_tunes_error,
    passed_over,
    select_tunes,
    stated_alphabet,
)
from bagana.models.melody.model import FITTED_NOTES
from bagana.models.style import Style
from bagana.models.training import Training, TuneCounts
from bagana.requests.base import BASE_HELP, base_symbols, check_base, shared_base
from bagana.requests.keywords import Option, checked
from bagana.requests.options import SelectOptions, StyleLike, TunesLike
from bagana.requests.sources import (
    files_read,
    paths_among,
    selected,
    style_files,
    style_of,
    tunes_of,
    typed_alphabet,
)
from bagana.runtime.progress import OnProgress, Progress, quiet

_TITLES_SHOWN = 5
_COMPANION = "the private companion file that holds your melodies"


@checked
def train(
    *sources: TunesLike,
    unword_lengths: Annotated[
        str | Iterable[int], Option("The lengths of unwords and antipatterns to look for.")
    ] = "2,3",
    alpha: Annotated[float, Option("Their level of significance.")] = USUAL_TEST.alpha,
    name: Annotated[str | None, Option("What pieces call the style.")] = None,
    base: Annotated[StyleLike | None, Option(BASE_HELP, "FILE")] = None,
    progress: OnProgress = quiet,
    **options: Unpack[SelectOptions],
) -> Training:
    """Learn a style from files, folders or tunes. `write` saves it, and its report page.

    Every tune is learned, unless `mode`, `metre` or `tune` select among them. `alphabet` lists the
    symbols of typed text and CSV from low to high, if they are not the bagana's fingers. Tunes
    that cannot be used are listed in `skipped`, and those not selected in `passed_over`. If none
    can be used, that is an `InputError`. With a `base`, the model of melody starts from that
    style's, which helps a few tunes.

    >>> training = bagana.train(bagana.sample(count=3, seed=1), name="Mine")
    >>> training.style.name, len(training.tunes)
    ('Mine', 3)
    """
    from bagana.compose.criticism import learn_critic
    from bagana.models.melody.fit import symbols_of
    from bagana.models.train import learn_style

    test = WordTest(_lengths(unword_lengths), alpha)
    given = None if base is None else style_of(base)
    stated = stated_alphabet(options.get("alphabet"))
    reading = tunes_of(
        sources, options, stated or (typed_alphabet(given) if given else None), progress
    )
    picked = selected(reading, {"tune": options.get("tune")})
    mode = options.get("mode")
    in_mode = selected(picked, {"mode": None if str(mode).strip().lower() == "all" else mode})
    wanted = selected(in_mode, {"metre": options.get("metre")})
    selection = select_tunes(wanted.tunes)
    if not selection.tunes:
        raise no_tunes_error(
            "learn from", (*selection.unsuited, *reading.skipped), paths_among(sources)
        )
    progress(Progress("Learning"))
    bagana = builtin_style()
    symbols = alphabet_for(selection.tunes, stated or base_symbols(given), bagana.alphabet)
    if given:
        check_base(given, symbols_of(selection.tunes, symbols))
    start = given and shared_base(given)
    learned = learn_style(selection.tunes, symbols, test, learn_critic, start)
    style = evolve(
        learned.style,
        name=one_line(name or learned.style.name),
        tunings=bagana.tunings if symbols == bagana.alphabet else (),
    )
    not_picked = passed_over(
        reading.tunes, picked.tunes, lambda _: "It has another number or title than you asked for."
    )
    other_mode = passed_over(picked.tunes, in_mode.tunes, _unlike(in_mode.tunes[0], _mode))
    other_metre = passed_over(in_mode.tunes, wanted.tunes, _unlike(wanted.tunes[0], _metre))
    counts = TuneCounts(
        learned=len(selection.tunes),
        duplicates=len(selection.duplicates),
        unsuited=len(selection.unsuited),
        not_picked=len(not_picked),
        other_mode=len(other_mode),
        other_metre=len(other_metre),
        unreadable=len(reading.skipped),
    )
    given_away, withheld = (
        tuple(selection.tunes[number].title for number in numbers)
        for numbers in (learned.given_away, learned.withheld)
    )
    cautions = (
        *_cautions(style, selection.tunes, stated or base_symbols(given)),
        *([_leak(given_away, withheld)] if given_away else _held_chains(style, learned.distinct)),
    )
    return Training(
        style,
        counts,
        learned.distinct,
        test,
        selection.tunes,
        held_out=tuple(zip((t.title for t in selection.tunes), learned.held_out, strict=True)),
        given_away=given_away,
        withheld=withheld,
        notices=tuple(Notice("This style", why) for why in cautions),
        skipped=(*reading.skipped, *selection.unsuited, *selection.duplicates),
        guessed=wanted.guessed,
        inputs=(*files_read(sources, reading), *style_files(given)),
        base=given.name if given else None,
        passed_over=(*other_mode, *other_metre, *not_picked),
    )


def _mode(tune: Tune) -> str:
    return tune.key.mode if tune.key else "fingers or other symbols"


def _metre(tune: Tune) -> str:
    return str(tune.rhythm[0].metre)


def _unlike(wanted: Tune, trait: Callable[[Tune], str]) -> Callable[[Tune], str]:
    return lambda tune: f"It is in {trait(tune)}, and you asked for {trait(wanted)}."


def _lengths(given: str | Iterable[int]) -> tuple[int, ...]:
    lengths = split_symbols(given) if isinstance(given, str) else list(map(str, given))
    if not all(length.isdecimal() and len(length) < 10 for length in lengths):
        why = f"The unwords' lengths are {given!r}. List numbers of notes, such as 2,3,4."
        raise InputError(why, "unword_lengths")
    return tuple(sorted(set(map(int, lengths))))


def _cautions(style: Style, tunes: Sequence[Tune], stated: Word | None) -> Iterator[str]:
    if ours := [tune.title for tune in tunes if tune.is_generated]:
        yield (
            f"Of its tunes, bagana itself composed or reworked {len(ours):,}: {_listed(ours)}. "
            "They teach the program's habits as well as a musician's."
        )
    if style.key and stated:
        yield "The tunes have pitches, so the list of symbols that you gave is not used."
    if not (style.key or style.tunings or stated):
        yield (
            "Nothing says which of its symbols are low and which high, so they are taken in "
            "alphabetical order. To change that, list them from low to high as the alphabet."
        )
    if len(tunes) == 1:
        yield "With no other tune to go by, its average surprise (E) is that of a tune it knows."
    elif len(tunes) < FEWEST_SHARED:
        yield (
            f"With only {len(tunes)} tunes, it has just a rough idea of the rarer moves, and of "
            "how surprising a tune usually is (E)."
        )
    if (notes := sum(len(tune.notes) for tune in tunes)) > FITTED_NOTES:
        yield f"It learned to shape a melody from a random {FITTED_NOTES:,} of the {notes:,} notes."


def _listed(titles: Sequence[str]) -> str:
    names = [f"“{one_line(title)}”" for title in titles[:_TITLES_SHOWN]]
    more = len(titles) - len(names)
    return list_text([*names, f"{more:,} more"] if more else names)


def _leak(given_away: Sequence[str], withheld: Sequence[str]) -> str:
    found = (
        f"It knows {_listed(given_away)} nearly by heart, as happens when several tunes are much "
        "alike, and anyone who had it could make it compose that music again."
    )
    if not withheld:
        return (
            f"{found} So the style cannot be shared: all of it stays in {_COMPANION}, and the "
            "style file does not work alone. To share a style, add more tunes that are not "
            "versions of each other."
        )
    return (
        f"{found} So the style file, which is safe to share, was learned without "
        f"{_listed(withheld)}. With {_COMPANION}, the style has every tune."
    )


def _held_chains(style: Style, distinct: int) -> Iterator[str]:
    """Notices about chains that are kept out of the style file, wholly or in part."""
    if style.shared_chains is None:
        return
    if not style.shared_chains:
        tunes = "tunes" if distinct > 1 else "tune"
        yield (
            f"It has {distinct} distinct {tunes}, counting takes and variants as one. A style of "
            f"under {FEWEST_SHARED} gives its tunes away, so it cannot be shared: all of it stays "
            f"in {_COMPANION}, and the style file does not work alone."
        )
        return
    shared = {chain.mode for chain in style.shared_chains}
    if rare := [mode for mode, _ in style.modes if mode not in shared]:
        yield (
            f"It has under {FEWEST_SHARED} distinct tunes in {' or in '.join(rare)}: so few that "
            "telling which note follows which in them could give them away. The style file, which "
            f"you can share, leaves that out. It stays in {_COMPANION}."
        )
    if any(chain not in style.chains for chain in style.shared_chains):
        yield (
            "Exact counts of which note follows which could give a tune away, so the style file, "
            f"which you can share, has them blurred. They stay exact in {_COMPANION}. Without "
            "that file, a tune's surprise (XE) can come out differently."
        )
