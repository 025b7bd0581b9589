"""Opens part of a finished tune to be composed again: some bars, or a share of its notes.

Each takes a specification whose template's melody is the tune, and gives one in which every other
note is pinned. What the user pinned stays pinned.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from math import ceil

import numpy as np
from attrs import evolve

from bagana.compose.parameters import ComposerParameters
from bagana.compose.rhythm import draw_bars
from bagana.compose.song.resetting import Resetting
from bagana.core.errors import InputError
from bagana.core.form.analysis import later_pickups
from bagana.core.form.parted_form import as_parted_form, retied
from bagana.core.music.bars import NumberedBar, bars_of, parse_bars
from bagana.core.music.pitch import Degree
from bagana.core.music.rhythm import note_finder, onsets_and_end
from bagana.core.song.poem import VerseLine
from bagana.core.song.singing import phrase_notes
from bagana.core.tunes.splicing import with_timings
from bagana.core.tunes.template import Pin, Template
from bagana.pieces.specification import Specification


def _own_bars(template: Template, pickups: Iterable[range]) -> dict[int, NumberedBar]:
    """Each bar that has notes, without the pickup that it holds for the next part."""
    starts = {pickup.stop: pickup.start for pickup in pickups}
    return {
        bar.number: evolve(bar, notes=own or bar.notes)
        for bar in bars_of(template.rhythm)
        if bar.notes
        for own in [range(bar.notes.start, starts.get(bar.notes.stop, bar.notes.stop))]
    }


def _restatements(template: Template, bars: Iterable[NumberedBar]) -> dict[int, int]:
    """For each bar, the earliest bar that it restates, exactly or moved; or itself."""
    melody, sources = template.melody or (), template.form.sources
    earliest = {free: melody[note] for note, (free, _) in reversed([*enumerate(sources)])}
    firsts: dict[Hashable, int] = {}
    return {
        bar.number: firsts.setdefault(
            tuple((template.rhythm[n], earliest[sources[n][0]]) for n in bar.notes), bar.number
        )
        for bar in bars
    }


def lines_named(text: str, template: Template) -> list[NumberedBar]:
    """The phrases that `line 2` or `lines 1-2,4` names, each as one long bar."""
    lines = _lines(template)
    try:
        return list(parse_bars(re.sub("[A-Za-z]+", "", text), list(lines.values())))
    except InputError:
        why = f"Cannot find {text.strip()}. The tune has lines 1 to {len(lines)}."
        raise InputError(why, "redo") from None


def _lines(template: Template) -> dict[int, NumberedBar]:
    phrases = enumerate(phrase_notes(template), 1)
    return {n: NumberedBar(n, template.rhythm[notes.start].metre, notes) for n, notes in phrases}


def _leaders(
    song: Resetting, bars: dict[int, NumberedBar], kinds: dict[int, int]
) -> dict[int, int]:
    """For each bar, the first of its kind that has syllables on the same notes."""
    edges, words = song.edges if song.song.words else (), song.song.words
    firsts: dict[Hashable, int] = {}

    def pattern(number: int) -> Hashable:
        sung = [(n in edges, any(verse[n] for verse in words)) for n in bars[number].notes]
        return number if number in song.new_lines else (kinds[number], *sung)

    return {number: firsts.setdefault(pattern(number), number) for number in kinds}


def redone(
    spec: Specification,
    asked: str,
    is_by_lines: bool,
    restate: bool,
    seed: Sequence[int],
    parameters: ComposerParameters,
    words: Sequence[VerseLine] = (),
) -> Specification:
    """Opens some bars or lines, with a new rhythm. With `restate`, their restatements too.

    Open bars that restated each other still do. A bar keeps its rhythm if a pin or a bound on
    surprise names one of its notes. A part's pickup keeps its rhythm, and opens with the bar that
    it leads into. Lines may get new `words`.
    """
    old, bounds = spec.template, spec.constraints.bounds
    lines = lines_named(asked, old) if is_by_lines else []
    numbers = [bar.number for bar in lines or parse_bars(asked, bars_of(old.rhythm))]
    pickups = {} if lines else later_pickups(old.form, old.rhythm, old.melody)
    bars = _lines(old) if lines else _own_bars(old, pickups.values())
    kinds = _restatements(old, bars.values())
    wanted = {kinds[number] for number in numbers if number in kinds}
    chosen = [n for n, kind in kinds.items() if kind in wanted and (restate or n in numbers)]
    if not chosen:
        raise InputError("No note starts in those bars. Choose bars with notes.", "redo")
    if words and not old.words:
        old = evolve(old, words=(("",) * len(old.rhythm),))
    song = Resetting(spec.style, old, is_by_lines, dict(zip(numbers, words, strict=False)))
    leaders = _leaders(song, bars, {number: kinds[number] for number in chosen})
    pinned = {pin.note for pin in old.pins} | {
        n for n, bound in enumerate(bounds) if bound.is_named
    }
    held = {leaders[number] for number in chosen if not pinned.isdisjoint(bars[number].notes)}
    model, free = spec.style.model, [bars[n] for n in {*leaders.values()} - held]
    free.sort(key=lambda bar: bar.number)
    if old.words and (model or words):
        drawn = song.drawn(free, seed)
    else:
        drawn = draw_bars(model, old, free, seed) if model and free else {}
    redrawn = [bars[number] for number in chosen if leaders[number] in drawn]
    new = with_timings(old, {bar.notes: drawn[leaders[bar.number]] for bar in redrawn})
    new, random = song.with_words(new, redrawn) if old.words else new, np.random.default_rng(seed)

    before, after = onsets_and_end(old.rhythm), onsets_and_end(new.rhythm)

    def moved(notes: range) -> range:
        """The new notes in the time of these old ones."""
        return range(*(bisect_left(after, before[edge]) for edge in (notes.start, notes.stop)))

    now = {number: moved(bars[number].notes) for number in chosen}
    leading_in = {note for n in chosen if n in pickups for note in moved(pickups[n])}
    ties: list[tuple[Hashable, int]] = list(new.form.sources)
    for note in leading_in:
        ties[note] = -1 - note, 0
    changed: list[int] = []
    for number in chosen:
        leader = leaders[number]
        shift = _shift(old, bars[leader], bars[number])
        for i, note in enumerate(now[number]):
            ties[note] = (leader, i), shift
        if number == leader:
            own = now[number]
            notes = _changeable(new, own) or (list(own) if len(chosen) == 1 else [])
            count = ceil(len(notes) / parameters.redo_changes_one_in)
            changed += random.permutation(notes)[:count].tolist()
    new = evolve(new, form=retied(as_parted_form(new.form, new.rhythm), ties))
    if bounds:
        bounds = tuple(bounds[note] for note, _ in map(note_finder(old.rhythm), after[:-1]))
    spec = evolve(spec, constraints=evolve(spec.constraints, bounds=bounds))
    return _opened(spec, new, leading_in.union(*now.values()), changed)


def varied(spec: Specification, share: float, seed: Sequence[int]) -> Specification:
    """Opens about this share of the written notes, each of which must change. Repeats follow.

    Half bars are opened in a random order. Strong beats come last, to keep the tune's outline.
    """
    template, random = spec.template, np.random.default_rng(seed)
    form, uses = template.form, dict[int, list[int]]()
    for note, (free, _) in enumerate(form.sources):
        uses.setdefault(free, []).append(note)
    halves = [2 * timing.position / timing.metre.bar for timing in template.rhythm]
    cells = np.cumsum(np.diff(list(map(int, halves)), prepend=-1) != 0) + np.cumsum(
        [not half for half in halves]
    )
    turn = random.random(cells[-1] + 1)[cells] + [half.denominator == 1 for half in halves]
    movable = set(_changeable(template, range(form.written_count)))
    order = sorted(
        _with_room(spec, uses), key=lambda f: (not movable >= set(uses[f]), turn[uses[f][0]])
    )
    changed: list[int] = []
    for free in order:
        if changed and len(changed) + len(uses[free]) / 2 > share * form.written_count:
            break
        changed += uses[free]
    return _opened(spec, template, set(changed), changed)


def _with_room(spec: Specification, uses: dict[int, list[int]]) -> Sequence[int]:
    """The unpinned free notes that could move, within the limit on leaps, if no neighbour did."""
    most, melody = spec.constraints.max_leap, spec.template.melody or ()
    if most is None:
        return spec.unpinned
    midi, beside = [spec.notes[symbol].midi for symbol in melody], defaultdict[int, list[int]](list)
    for one, other in spec.template.form.expansion(1):
        beside[one].append(other)
        beside[other].append(one)
    choices = {n.midi for s, n in spec.notes.items() if spec.constraints.admits(s, n.pitch)}

    def can_move(notes: list[int]) -> bool:
        leaps = [midi[note] - midi[other] for note in notes for other in beside[note]]
        moves = (choice - midi[notes[0]] for choice in choices)
        return any(move and all(abs(leap + move) <= most for leap in leaps) for move in moves)

    return [free for free in spec.unpinned if can_move(uses[free])] or spec.unpinned


def _shift(template: Template, source: NumberedBar, bar: NumberedBar) -> int:
    first, again = ((template.melody or ())[each.notes.start] for each in (source, bar))
    if isinstance(first, Degree) and isinstance(again, Degree):
        return again.step - first.step
    sources = template.form.sources
    return sources[bar.notes.start][1] - sources[source.notes.start][1]


def _changeable(template: Template, notes: range) -> list[int]:
    """The notes that can be made to differ: not a section's last, which is its cadence."""
    finals = {block[-1] for blocks in template.form.blocks for block in blocks}
    return [note for note in notes if note not in finals]


def _opened(
    spec: Specification, template: Template, notes: set[int], changed: Sequence[int]
) -> Specification:
    sources, asked = template.form.sources, {pin.note for pin in template.pins}
    if all(note in asked for note in notes):
        raise InputError(
            "Every note that could change is locked or kept. Leave some free to change."
        )
    taken = notes | asked
    kept = (Pin(n, s) for n, s in enumerate(template.melody or ()) if n not in taken)
    fixed = {sources[note][0] for note in asked}
    differing = tuple(note for note in changed if sources[note][0] not in fixed)
    return evolve(
        spec,
        template=evolve(template, pins=(*template.pins, *kept)),
        constraints=evolve(
            spec.constraints, changed=differing, kept=frozenset(range(len(sources))) - notes
        ),
    )
