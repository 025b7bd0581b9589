"""A style in a musician's words: its portrait, with examples, and what a listener knows of it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from string import ascii_uppercase

import numpy as np
from attrs import frozen

from bagana.core.form.form import Form
from bagana.core.form.pattern import Pattern, Section, Use
from bagana.core.music.pitch import Degree
from bagana.core.music.rhythm import Metre, Rhythm, plain_rhythm
from bagana.core.music.symbols import Symbol, Tuning, Word, spelled
from bagana.core.tunes.tune import Tune
from bagana.core.wording import count_text, list_text
from bagana.models.chain.chain import Chain
from bagana.models.portrait import Common, Outline, Portrait, ScaleCounts, ShareBasis, UsedScale
from bagana.models.style import Style
from bagana.models.training import TuneCounts
from bagana.prediction.results import Predictions
from bagana.report.tune_words import SIGNS

_INTERVALS = (
    *("unison", "second", "third", "fourth", "fifth", "sixth", "seventh", "octave"),
    *("ninth", "tenth", "eleventh", "twelfth", "thirteenth", "fourteenth"),
)
_DEGREES = ("tonic", "second", "third", "fourth", "fifth", "sixth", "seventh")
_MOST_EXAMPLES = 4
# A scale or a final that is rarer than this is left out of a sentence.
_RARE = 0.05
# Nor is it said where the tunes of a scale end, if they are a smaller share than this.
_MINORITY = 0.15


@frozen
class Topic:
    """One thing that was learned. `music` has a lettered passage for each of the `examples`."""

    heading: str
    text: str
    music: Tune | None = None
    examples: tuple[tuple[str, str], ...] = ()
    caption: str = ""


def topics(style: Style, portrait: Portrait) -> Iterator[Topic]:
    """Scales, range, moves, cadences, rhythms, forms, what never happens, and in which tunes."""
    if portrait.scales.used:
        yield _scales(portrait.scales)
    yield _range(style, portrait)
    yield _moves(style, portrait)
    yield _cadences(style, portrait)
    for metre, bars in portrait.rhythms:
        yield _rhythms(style, metre, bars)
    if portrait.forms:
        yield _forms(portrait)
    yield _never(style)
    if basis := " ".join(_basis(style, portrait)):
        yield Topic("Which tunes were counted", basis)


def account(counts: TuneCounts) -> str:
    """A sentence on how many tunes were learned, and why the others were left out."""
    unreadable = "files or tunes" if counts.unreadable > 1 else "file or tune"
    causes = {
        "in another mode": counts.other_mode,
        "in another metre": counts.other_metre,
        "with another number or title": counts.not_picked,
        "duplicates" if counts.duplicates > 1 else "duplicate": counts.duplicates,
        "too short or with another kind of notes": counts.unsuited,
        f"{unreadable} that could not be read": counts.unreadable,
    }
    left = [f"{count:,} {cause}" for cause, count in causes.items() if count]
    if not left:
        return "Every tune that was read was learned."
    # A file that cannot be read may hold any number of tunes, so there is then no total.
    learned = f"{counts.learned:,} of {counts.read:,} tunes"
    if counts.unreadable:
        learned = count_text(counts.learned, "tune")
    return f"Learned {learned} and left out {sum(causes.values()):,}: {list_text(left)}."


def note_name(style: Style | Chain, note: Symbol, octave: bool = False) -> str:
    """A degree's name in the style's key; any other symbol as it is."""
    if not (style.key and isinstance(note, Degree)):
        return str(note)
    pitch = style.key.pitch(note)
    return (str(pitch) if octave else pitch.name).translate(SIGNS)


def _names(style: Style, notes: Word) -> str:
    return spelled([note_name(style, note, octave=True) for note in notes])


def _interval(steps: int) -> str:
    if steps >= len(_INTERVALS):
        return "two octaves" if steps == len(_INTERVALS) else "over two octaves"
    return f"{'an' if _INTERVALS[steps][0] in 'eo' else 'a'} {_INTERVALS[steps]}"


def _music(style: Style, title: str, words: Sequence[Word], rhythm: Rhythm = ()) -> Tune:
    names = ascii_uppercase[: len(words)] if words[1:] else ["_"]
    pattern = Pattern((Section(tuple(map(Use, names))),))
    form = Form(pattern, dict(zip(names, map(len, words), strict=True)))
    tuning = style.tunings[0] if style.tunings else Tuning.of_white_keys(style.alphabet)
    notes, rhythm = tuple(chain.from_iterable(words)), rhythm or plain_rhythm(map(len, words))
    return Tune(title, form, notes, rhythm, style.key, None if style.key else tuning, tempo=120)


def _with_examples(
    style: Style, heading: str, text: str, words: Sequence[Word], notes: Iterable[str]
) -> Topic:
    examples = tuple(zip((_names(style, word) for word in words), notes, strict=True))
    return Topic(heading, text, _music(style, heading, words) if words else None, examples)


def _of_tunes(found: Sequence[Common[Word]]) -> tuple[list[Word], list[str]]:
    return [each.what for each in found], [f"{each.share:.0%} of tunes" for each in found]


def _scales(scales: ScaleCounts) -> Topic:
    total = scales.basis.counted

    def described(scale: UsedScale) -> str:
        name = scale.name if scale.name.endswith(scale.degrees[-1]) else f"the {scale.name} scale"
        if scale is not scales.used[0] and scale.tunes < _MINORITY * total:
            return name
        (usual, most), *others = scale.finals
        if most >= (1 - _RARE) * scale.tunes:
            return f"{name}, {'mostly ' if others else ''}ending on {usual}"
        finals = [(usual, most), *((f, n) for f, n in others if n >= _RARE * scale.tunes)]
        shares = [f"{final} ({tunes / scale.tunes:.0%})" for final, tunes in finals]
        return f"{name}, ending on {list_text(shares, 'or')}"

    first, *others = scales.used
    shown = [scale for scale in others[: _MOST_EXAMPLES - 1] if scale.tunes >= _RARE * total]
    sentences = [f"{first.tunes / total:.0%} of tunes use {described(first)}."]
    sentences += [f"{scale.tunes / total:.0%} use {described(scale)}." for scale in shown]
    if rest := others[len(shown) :]:
        sentences.append(f"The rest use {count_text(len(rest), 'other scale')}.")
    caption = "Found from the notes, whatever the key signature. Stray notes do not count."
    return Topic("Scales", " ".join(sentences), caption=caption)


def _range(style: Style, portrait: Portrait) -> Topic:
    low, high = portrait.lowest, portrait.highest
    span = f"{note_name(style, low, octave=True)} to {note_name(style, high, octave=True)}"
    if isinstance(low, Degree) and isinstance(high, Degree):
        where = "In" if portrait.scales.follow_signatures else "With the key signature of"
        size = _interval(high.step - low.step)
        text = f"{where} {style.key}, a typical tune goes from {span}: {size}."
    elif style.tunings:
        text = f"A typical tune uses the fingers {spelled(portrait.scale)}, from low to high."
    else:
        text = f"A typical tune goes from {span}."
    return Topic("Range", text, _music(style, "Range", [portrait.scale]))


def _moves(style: Style, portrait: Portrait) -> Topic:
    shares = [sum(m.share for m in portrait.moves if min(m.what, 3) == size) for size in range(4)]
    kinds = ("repeat a note", "go by step", "skip a third", "leap further")
    if not style.key:
        unit = "string" if style.tunings else "symbol"
        kinds = (f"repeat a {unit}", f"go to the next {unit}", "skip one", "go further")
    ranked = sorted(zip(shares, kinds, strict=True), reverse=True)
    parts = [f"{share:.0%} {kind}" for share, kind in ranked if share >= 0.005]
    text = f"Of all moves, {list_text(parts)}." if parts else "No tune moves."
    return _with_examples(style, "Usual moves", text, *_of_tunes(portrait.figures))


def _cadences(style: Style, portrait: Portrait) -> Topic:
    def final(note: Symbol) -> str:
        if isinstance(note, Degree) and not note.alter:
            return f"the {_DEGREES[note.step]}"
        return f"finger {note}" if style.tunings else note_name(style, note)

    first, *others = portrait.finals
    parts = [f"{first.share:.0%} of tunes end on {final(first.what)}"]
    parts += [f"{each.share:.0%} on {final(each.what)}" for each in others[:2] if each.share > 0.03]
    text = f"{list_text(parts)}."
    if not portrait.scales.follow_signatures:
        text = f"Counting from the key signature's tonic, {text}"
    return _with_examples(style, "Cadences", text, *_of_tunes(portrait.cadences))


def _rhythms(style: Style, metre: Metre, bars: Sequence[Common[Rhythm]]) -> Topic:
    heading = f"Rhythms in {metre}"
    note = Degree(0) if style.key else style.alphabet[len(style.alphabet) // 2]
    words = [(note,) * len(bar.what) for bar in bars]
    music = _music(style, heading, words, tuple(chain.from_iterable(bar.what for bar in bars)))
    usual = bars[0].what
    even = " even" if len({timing.duration for timing in usual}) == 1 else ""
    notes = f"{len(usual)}{even} notes" if usual[1:] else "one note"
    shares = [f"{name} {bar.share:.0%}" for name, bar in zip(ascii_uppercase, bars, strict=False)]
    text = f"The commonest rhythm has {notes} in a bar, and fills {bars[0].share:.0%} of bars."
    caption = f"Shares of bars: {', '.join(shares)}." if bars[1:] else ""
    return Topic(heading, text, music, caption=caption)


def _sample(basis: ShareBasis) -> str:
    return f"an even sample of {basis.counted:,} of the {basis.among:,} tunes"


def _basis(style: Style, portrait: Portrait) -> Iterator[str]:
    """A sentence for each figure that is not of all the tunes. Forms state their own sample."""
    notes, rhythms = portrait.of_notes, portrait.of_rhythms
    if portrait.scales.basis.is_sample:
        yield f"Scales were counted in {_sample(portrait.scales.basis)}."
    if style.modes[1:]:
        yield (
            "Range, moves, cadences and what never happens are those of the "
            f"{count_text(notes.among, 'tune')} in {style.chain.mode}, "
            "the commonest mode of the key signatures."
        )
    if notes.is_sample:
        yield f"Range, moves and cadences were counted in {_sample(notes)}."
    if 0 < rhythms.among < sum(tunes for _, tunes in style.metres):
        tunes = count_text(rhythms.among, "tune")
        yield f"Rhythms and forms are those of the {tunes} that came with a rhythm."
    if rhythms.is_sample:
        yield f"Rhythms and pickups were counted in {_sample(rhythms)}."


def _forms(portrait: Portrait) -> Topic:
    def described(form: Outline) -> str:
        bars = list_text(list(map(str, form.bars)), "or")
        parts = "one part" if len(form.letters) == 1 else f"{form.letters}, in parts"
        return f"{parts} of {bars} {'bar' if form.bars == (1,) else 'bars'}"

    usual = portrait.forms[0]
    is_sample = portrait.of_forms.is_sample
    where = f"In {_sample(portrait.of_forms)}, the" if is_sample else "The"
    whose = "the sample" if is_sample else "tunes"
    text = (
        f"{where} commonest form is {described(usual.what)} ({usual.share:.0%} of {whose}). "
        f"{portrait.pickups:.0%} of tunes start with a pickup."
    )
    examples = tuple(
        (described(form.what), f"{form.share:.0%} of {whose}") for form in portrait.forms
    )
    return Topic("Forms", text, None, examples)


def _never(style: Style) -> Topic:
    found = sorted(style.unwords, key=lambda word: -(word.expected or 0))[:_MOST_EXAMPLES]
    sentences = []
    if style.key and style.counts is not None:
        steps = np.array([note.step for note in style.alphabet if isinstance(note, Degree)])
        widest = int(abs(steps - steps[:, None])[style.counts > 0].max())
        if 0 < widest <= len(_INTERVALS):
            sentences.append(f"No tune leaps further than {_interval(widest)}.")
    if found:
        example, others = _names(style, found[0].notes), len(style.unwords) - 1
        more = f", nor {count_text(others, 'other such figure')}" if others else ""
        sentences.append(f"No tune has {example}, though its notes are common{more}.")
    else:
        sentences.append(
            "No run of notes is clearly avoided: those that never occur may be chance."
        )
    expected = (f"chance would give {word.expected:,.0f}" for word in found)
    words = [word.notes for word in found]
    return _with_examples(style, "What never happens", " ".join(sentences), words, expected)


def listener_text(result: Predictions) -> str:
    """One sentence on the model that made some predictions, for the terminal and the page."""
    names = [name for name, _ in result.styles]
    corpus = f"the style {names[0]}" if len(names) == 1 else f"each of {len(names)} styles in turn"
    if result.folds:
        corpus = f"the other {result.folds - 1} of {result.folds} folds (seed {result.seed})"
        corpus += f", starting from the style {result.base}" if result.base else ""
    if result.styles and not any(style.model for _, style in result.styles):
        return f"The listener knows {corpus}, and remembers only the last note."
    return {
        "both": f"The listener knows {corpus}, and remembers the tune so far.",
        "long": f"The listener knows {corpus}, and has no memory of the tune's own repeats.",
        "short": f"The listener remembers the tune so far, and trusts that as far as {corpus} did.",
    }[result.memory]
