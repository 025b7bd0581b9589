"""Learns what a corpus says about whole tunes, keeping only what several of them share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from math import inf, log2
from statistics import median_high
from typing import NamedTuple, Self

from attrs import evolve

from bagana.core.form.bar_form import BarForm, Likeness, cells, cells_per_bar
from bagana.core.music.pitch import MODES, Key
from bagana.core.music.rhythm import Metre
from bagana.core.music.symbols import degree_in
from bagana.core.tunes.tempo import suited_tempo
from bagana.core.tunes.tune import Tune
from bagana.models.chain.sharing import fewest_sharing
from bagana.models.form import model as choices
from bagana.models.form.exemplar import Exemplar
from bagana.models.form.model import Choice, ChoiceCounts, Derivation, FormModel, Numbers, Way
from bagana.models.form.sample import AnalysedTune, analysed_sample
from bagana.models.form.traits import trait_choices
from bagana.models.song.melisma import melisma_choices

# A choice, its contexts, and the outcome that a tune has.
_Observation = tuple[Choice, Sequence[Numbers], Numbers]

_WAYS = {Likeness.EXACT: Way.EXACT, Likeness.VARIED: Way.VARIED, Likeness.RHYTHM: Way.RHYTHM}


class _Setting(NamedTuple):
    """A tune's overall choices, which many share and so are counted together."""

    metre: Metre
    key: Key | None
    register: int  # The mean MIDI pitch.
    tempo: int

    @classmethod
    def of(cls, tune: Tune, usual_tempos: Mapping[Metre, float]) -> Self:
        metre, key, counts = tune.rhythm[0].metre.counted, tune.key, Counter(tune.notes).items()
        heights = sum(key.pitch(degree_in(key, n)).midi * times for n, times in counts if key)
        tempo = tune.tempo or usual_tempos.get(metre) or suited_tempo(tune)
        return cls(metre, key, round(heights / len(tune.notes)), 2 * round(tempo / 2))

    def observations(self) -> Iterator[_Observation]:
        metre, key = self.metre, self.key
        mode = list(MODES).index(key.mode) if key else choices.NO_MODE
        yield "metre", [()], (metre.beats, metre.unit)
        yield "mode", choices.in_metre(metre), (mode,)
        if key:
            tonic = key.tonic.step % 7, key.tonic.alter
            yield "tonic", choices.in_metre(metre, mode), tonic
            yield "register", choices.in_metre(metre, *tonic), (self.register,)
        yield "tempo", choices.in_metre(metre)[:1], (self.tempo,)


def _parts(form: BarForm) -> Iterator[_Observation]:
    letters = [part.letter for part in form.parts]
    for i, part in enumerate(form.parts):
        contexts = partial(choices.part_contexts, metre=form.metre, before=form.parts[:i])
        first = letters.index(part.letter)
        yield "part", contexts("part"), (first if first < i else choices.NEW,)
        yield "times", contexts("times"), (part.times, int(part.runs_on))
        if first == i:
            yield "length", contexts("length", own=part.times), (part.length,)
        if part.times == 2:
            bars = part.endings[0] if len(part.endings) == 2 else 0
            yield "endings", contexts("endings"), (bars,)
    yield "part", choices.part_contexts("part", form.metre, form.parts), (choices.END,)


def _restatements(form: BarForm) -> Iterator[_Observation]:
    spans = cells(form)
    places, letters = choices.cell_places(form, spans), [part.letter for part in form.parts]
    # Of any parts past `MOST_PARTS`, only the restated cells count.
    links = [link for cell, link in enumerate(form.links) if link or cell < form.cell_count]
    repetition = choices.repetition_of(links)
    yield "repetition", choices.in_metre(form.metre), (repetition,)
    before, was_exact = Derivation(), True
    for cell, (part, place) in zip(spans, places, strict=True):
        if place <= 0:
            before, was_exact = Derivation(), True
        if place < 0:
            continue
        if letters.index(letters[part]) < part:
            is_exact = cell.likeness is Likeness.EXACT
            contexts = choices.return_contexts(form.parts[part], cell, was_exact)
            yield "return", contexts, (int(is_exact),)
            was_exact = is_exact
            continue
        origin = Derivation()
        if cell.source is not None and cell.likeness:
            earlier, there = places[cell.source]
            way = Way.MOVED if cell.shift else _WAYS[cell.likeness]
            origin = Derivation(way, part - earlier, place - there, cell.shift)
        contexts = choices.restatement_contexts(form, repetition, cell, place, before)
        way = Way.ONWARD if origin == before != Derivation() else origin.way
        yield "restatement", contexts, (int(way),)
        if way in choices.LIKENESSES:
            contexts = choices.source_contexts(way, contexts, cells_per_bar(form.metre))
            yield "source", contexts, origin[1:]
        before = origin


def _form(form: BarForm, notes: int) -> Iterator[_Observation]:
    """The choices that would produce this form, for a tune with this many notes."""
    yield "pace", choices.in_metre(form.metre)[:1], (round(choices.pace_of(notes, form)),)
    pickup = round(form.parts[0].pickup * choices.PICKUP_TICKS)
    yield "pickup", choices.in_metre(form.metre)[:1], (pickup,)
    form = evolve(form, parts=form.parts[: choices.MOST_PARTS])
    yield from _parts(form)
    yield from _restatements(form)


def _sketch(exemplar: Exemplar) -> Iterator[_Observation]:
    yield from trait_choices(exemplar.sketch, exemplar.key)
    contexts = choices.in_metre(exemplar.sketch.bar_form.metre)[:1]
    yield from (("phrase", contexts, (phrase.place, phrase.bars)) for phrase in exemplar.phrases)


def form_bits(model: FormModel, form: BarForm, notes: int) -> float:
    """How unlikely it is that this form is drawn in its metre. Infinite if it cannot be."""
    chances = (model.chance(*observation) for observation in _form(form, notes))
    return sum(-log2(chance) if chance else inf for chance in chances)


def _usual_tempos(tunes: Iterable[Tune]) -> dict[Metre, float]:
    """Each metre's median tempo, for tunes that state none. It is safer than one tune's guess."""
    guesses = defaultdict[Metre, list[float]](list)
    for tune in tunes:
        guesses[tune.rhythm[0].metre.counted].append(tune.tempo or suited_tempo(tune))
    return {metre: median_high(tempos) for metre, tempos in guesses.items()}


def learn_forms(
    tunes: Sequence[Tune],
    groups: Sequence[int] | None = None,
    sample: Sequence[AnalysedTune] | None = None,
    exemplars: Sequence[Exemplar] = (),
) -> FormModel:
    """Count the corpus's choices. Variants share a number in `groups`, and count once.

    Metres, keys and tempos come from every tune, forms from the `sample`, and the traits of
    sketches from its `exemplars`.
    """
    numbered = zip(range(len(tunes)) if groups is None else groups, tunes, strict=True)
    distinct = dict(reversed(list(numbered))).values()
    sample = sample or analysed_sample(tunes, groups)
    firsts = {each.group: each for each in reversed(sample)}.values()
    usual = _usual_tempos(each.tune for each in firsts)
    counts = defaultdict[tuple[Choice, Numbers], Counter[Numbers]](Counter)
    tunes_with = Counter[tuple[Choice, Numbers, Numbers]]()
    settings = Counter(_Setting.of(tune, usual) for tune in distinct)
    for observations, tune_count in chain(
        ((setting.observations(), count) for setting, count in settings.items()),
        ((_form(each.bar_form, len(each.tune.notes)), 1) for each in firsts),
        ((_sketch(each), 1) for each in exemplars),
        ((melisma_choices(each.tune), 1) for each in firsts),
    ):
        seen_here = Counter(
            (choice, (i, *map(int, context)), outcome)
            for choice, contexts, outcome in observations
            if choices.is_possible(choice, outcome)
            for i, context in enumerate(contexts)
        )
        for (choice, context, outcome), count in seen_here.items():
            counts[choice, context][outcome] += count * tune_count
            tunes_with[choice, context, outcome] += tune_count
    fewest = fewest_sharing(len(distinct))
    tables = []
    for (choice, context), seen in counts.items():
        # Keep even rare metres and modes, so that a user can ask for them. They reveal no tune.
        least = 1 if choice in ("metre", "mode") and len(context) == 1 else fewest
        named = [(o, n) for o, n in seen.items() if tunes_with[choice, context, o] >= least]
        if named:
            others = seen.total() - sum(count for _, count in named)
            tables.append(ChoiceCounts(choice, context, tuple(named), others))
    return FormModel(tuple(tables))
