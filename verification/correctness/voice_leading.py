"""The four-part arranger's optimum against CP-SAT's, on small random cases with repeats.

    python -m verification.correctness.voice_leading [CASES]

The voicings and the rules are written again here, from the manual, for chords in C major. Only
the tables of preferences are the arranger's own.
"""

import random
import sys
from itertools import pairwise, product

from ortools.sat.python import cp_model

from bagana.arrange.leading import BREACH, lead
from bagana.arrange.moments import Timeline
from bagana.arrange.satb import FOUR_PARTS, hymn_moments
from bagana.arrange.voicings import Motion
from bagana.core.form.form import Form
from bagana.core.music.chord import Chord
from bagana.core.music.pitch import Key, Pitch
from bagana.core.music.rhythm import plain_rhythm
from bagana.core.tunes.chords import ChordChange
from bagana.core.tunes.tune import Tune
from verification.correctness.part_writing import RANGES, parallels

# Each chord's pitch classes from the root up, and its leading note.
CHORDS = {
    "C": ((0, 4, 7), None),
    "Dm": ((2, 5, 9), None),
    "F": ((5, 9, 0), None),
    "G": ((7, 11, 2), 11),
    "G7": ((7, 11, 2, 5), 11),
    "Am": ((9, 0, 4), None),
    "E": ((4, 8, 11), 8),
}
_FORMS = (("||: A :|| B", "A=3,B=1"), ("||: A [1 B :|| [2 C ||", "A=2,B=1,C=1"), ("A", "A=5"))
_KEY = Key.parse("C")


def small_case(seed):
    """A few notes, each with a chord that has it. Some lie too low or too high for the rules."""
    draw = random.Random(seed)
    form = Form.parse(*draw.choice(_FORMS))
    chords = [Chord.parse(name) for name in draw.choices(list(CHORDS), k=form.written_count)]
    octaves = draw.choice([(0,), (0,), (-1, 0), (0, 1)])
    notes = [draw.choice(list(chord.pitches.values())) for chord in chords]
    notes = [Pitch(35 + note.step % 7 + 7 * draw.choice(octaves), note.alter) for note in notes]
    changes = tuple(ChordChange(*change) for change in enumerate(chords))
    rhythm = plain_rhythm([len(notes)])
    return Tune("A case", form, tuple(map(_KEY.degree, notes)), rhythm, _KEY, chords=changes)


def voicings(melody, chord):
    ranges = (range(low, high + 1) for low, high in RANGES.values())
    own = ([midi for midi in notes if midi % 12 in CHORDS[chord][0]] for notes in ranges)
    return [(melody, a, t, b) for a, t, b in product(*own) if a >= t >= b]


def chord_breaches(notes, chord):
    (root, third, *_), leading = CHORDS[chord]
    classes = [note % 12 for note in notes]
    return (
        10 * (notes[1] > notes[0])
        + 6 * ((root not in classes) + (third not in classes))
        + 4 * (classes.count(leading) > 1)
        + sum(upper - lower > 12 for upper, lower in pairwise(notes[:3]))
    )


def move_breaches(before, after, chord, following):
    (own, leading), (theirs, _) = CHORDS[chord], CHORDS[following]
    weight = 100 * parallels(before, after)
    for old, new in zip(before[1:], after[1:], strict=True):
        if old % 12 == leading and leading not in theirs and (old + 1) % 12 in theirs:
            weight += 2 * (new != old + 1)
        resolutions = [midi for midi in (old, old - 1, old - 2) if midi % 12 in theirs]
        if own[3:] == (old % 12,) and theirs[0] != own[0] and resolutions:
            weight += 3 * (new not in resolutions)
    return weight


def by_cp_sat(tune, moments):
    """The least weight of breaches, and then the least cost of preferences."""
    model, terms, chosen = cp_model.CpModel(), [], []
    names = [str(change.chord) for change in tune.chords]
    tables = [FOUR_PARTS.ways(moment) for moment in moments]
    rows = [{tuple(way): row for row, way in enumerate(each.first.tolist())} for each in tables]
    for i, pitch in enumerate(tune.pitches):
        costs = FOUR_PARTS.way_costs(tables[i])
        chosen.append({way: model.new_bool_var("") for way in voicings(pitch.midi, names[i])})
        model.add_exactly_one(chosen[i].values())
        for way, is_chosen in chosen[i].items():
            terms.append((is_chosen, chord_breaches(way, names[i]), costs[rows[i][way]]))
    for i, j in dict.fromkeys(pairwise(tune.form.played)):
        costs = FOUR_PARTS.motion_costs(Motion(tables[i], tables[j]))
        both = {pair: model.new_bool_var("") for pair in product(chosen[i], chosen[j])}
        for a, is_chosen in chosen[i].items():
            model.add(sum(both[a, b] for b in chosen[j]) == is_chosen)
        for b, is_chosen in chosen[j].items():
            model.add(sum(both[a, b] for a in chosen[i]) == is_chosen)
        for (a, b), is_chosen in both.items():
            cost = costs[rows[i][a], rows[j][b]]
            terms.append((is_chosen, move_breaches(a, b, names[i], names[j]), cost))
    weights = [10_000 * weight + int(cost) for _, weight, cost in terms]
    model.minimize(cp_model.LinearExpr.weighted_sum([term[0] for term in terms], weights))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.cp_model_presolve = 1, False
    solver.parameters.linearization_level, solver.parameters.cp_model_probing_level = 2, 0
    assert solver.solve(model) == cp_model.OPTIMAL
    used = [(weight, int(cost)) for variable, weight, cost in terms if solver.value(variable)]
    return tuple(map(sum, zip(*used, strict=True)))


def both_optima(seed):
    """The arranger's breaches and cost, and CP-SAT's."""
    tune = small_case(seed)
    _, moments, links = hymn_moments(Timeline(tune, _KEY))
    found = lead(FOUR_PARTS, moments, links)
    weight = round(found.cost / BREACH)
    return (weight, round(found.cost - weight * BREACH)), by_cp_sat(tune, moments)


def main(count):
    optima = [both_optima(seed) for seed in range(count)]
    agreed, strained = sum(a == b for a, b in optima), sum(a[0] > 0 for a, _ in optima)
    print(f"{agreed} of {count} optima agree. In {strained}, a rule has to give way.")
    return agreed != count


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 100))
