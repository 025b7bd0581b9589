"""A particle filter (sequential Monte Carlo) over a template's notes.

Several melodies, the particles, grow note by note from the model. Each is weighted by how much of
the model's probability the constraints left it, by how well it leads into pinned notes, and by
how nearly it is on course for the critic's typical score. When the weights grow uneven, the heavier
particles replace the lighter.
"""

from math import log, log2
from typing import Any, NamedTuple

import numpy as np

from bagana.compose.checks import Checks, bits_of
from bagana.core.arrays import Bools, Floats, Ints
from bagana.models.melody.loglinear import (
    Bytes,
    Weights,
    draw_index,
    fill_chances,
    fill_scores,
    greatest,
)
from bagana.models.viewpoints.aims import PitchPlan, describe_aims
from bagana.models.viewpoints.encoded import NO_STEP, EncodedMelody, step_of
from bagana.models.viewpoints.pitch import describe_pitch
from bagana.models.viewpoints.timeline import Records
from bagana.runtime.jit import inlined, jitable, kernel

# A written note's role: it is known already, it is drawn, or it is known and counts toward the
# particle's weight.
KNOWN, DRAWN, WEIGHED = range(3)
# What is bounded, in the order of the fields of `Bound`.
INFORMATION, ENTROPY, MOVE = range(3)


class Scorer(NamedTuple):
    """Weights and scratch buffers for scoring candidates. `melody` has no notes of its own."""

    weights: Weights
    melody: EncodedMelody
    given: Records
    options: Any
    given_bytes: Bytes
    option_bytes: Bytes


class NotesToDraw(NamedTuple):
    """For each written note its slot, its role, and its bounds, each a least and a most.

    Free note f may take the values that `allowed[f]` marks, and is written at the notes
    `uses[starts[f] : starts[f + 1]]`. `heard_as` is each symbol's place in the listener's gamut,
    and `midi` its pitch. The numbers are those of `ComposerParameters`.
    """

    slots: Ints
    roles: Ints
    bounds: Floats
    uses: Ints
    starts: Ints
    allowed: Bools
    heard_as: Ints
    midi: Ints
    sharpness: float
    tail: float
    tail_below: float
    resample_below: float
    bound_bits: float


class Course(NamedTuple):
    """The search for a typical score. The critic's `weights` score the notes that are `judged`.

    A note's odds are multiplied by the exponential of `lean` times its score. Before note i the
    sum of scores should be `goals[i]`, and a miss costs `bits` times its square.
    """

    weights: Weights
    judged: Bools
    lean: float
    goals: Floats
    bits: float


class Particles(NamedTuple):
    """A row for each particle.

    `values` are its free notes, and `notes` and `moves` its written melody. `heard_notes` and
    `heard_moves` are that melody in the listener's gamut. `misses` counts its notes that are out
    of bounds, and `scores` sums the critic's. `log_weights` are in bits.
    """

    values: Ints
    notes: Ints
    moves: Ints
    heard_notes: Ints
    heard_moves: Ints
    misses: Ints
    scores: Floats
    log_weights: Floats


@inlined
def _with_notes(melody: EncodedMelody, notes: Ints, moves: Ints) -> EncodedMelody:
    return EncodedMelody(
        melody.gamut, melody.moments, melody.durations, notes, moves, melody.mode, melody.floating
    )


@inlined
def _record_move(melody: EncodedMelody, i: int) -> None:
    before = melody.moments[i]["before"][0]
    melody.moves[i] = (
        NO_STEP
        if before < 0
        else step_of(melody.gamut, melody.notes, i) - step_of(melody.gamut, melody.notes, before)
    )


@inlined
def _write(task: NotesToDraw, checks: Checks, free: int, value: int, notes: Ints) -> None:
    """Write a free note's value wherever it is used."""
    for note in task.uses[task.starts[free] : task.starts[free + 1]]:
        notes[note] = checks.slot_symbols[task.slots[note], value]


@inlined
def _miss_cost(task: NotesToDraw, i: int, bounded: int, figure: float) -> float:
    """The bits that note i costs for missing one of its bounds: more, the further off it is."""
    miss: float = max(task.bounds[i, bounded, 0] - figure, figure - task.bounds[i, bounded, 1])
    return task.bound_bits + 4 * min(miss, 30.0) if miss > 0 else 0.0


@jitable
def _bound_cost(task: NotesToDraw, i: int, last: int, symbol: int, expected: Floats) -> float:
    """What a symbol costs as note i, after the `last`, for its information and for its move."""
    bits = -log2(expected[task.heard_as[symbol]] + 1e-300)
    move = float(abs(task.midi[symbol] - task.midi[last]))
    return _miss_cost(task, i, INFORMATION, bits) + _miss_cost(task, i, MOVE, move)


@inlined
def _entropy(chances: Floats) -> float:
    total = 0.0
    for chance in chances:
        total -= chance * log2(chance + 1e-300)
    return total


@jitable
def _describe(scorer: Scorer, melody: EncodedMelody, i: int, first: int, stop: int) -> None:
    """Fill in the viewpoints of note i, for the candidates from `first` to `stop`."""
    describe_pitch(melody, i, first, scorer.given[i], scorer.options[0][first:stop])


@inlined
def _predict(scorer: Scorer, i: int, out: Floats) -> None:
    """Put each described candidate's probability of being note i in `out`."""
    fill_chances(scorer.weights, scorer.given_bytes[i], scorer.option_bytes[0], out)


@inlined
def _judge(course: Course, composer: Scorer, i: int, scores: Floats) -> None:
    """Put the critic's score for each described candidate in `scores`."""
    fill_scores(course.weights, composer.given_bytes[i], composer.option_bytes[0], scores)


@inlined
def _course_cost(course: Course, i: int, so_far: float, score: float) -> float:
    """The bits that note i costs for its score, in a particle with a sum of scores so far."""
    cost: float = (so_far + score - course.goals[i + 1]) ** 2 - (so_far - course.goals[i]) ** 2
    return course.bits * cost - course.lean * score / log(2)


@jitable
def _constrain(
    task: NotesToDraw,
    checks: Checks,
    i: int,
    last: int,
    values: Ints,
    chances: Floats,
    expected: Floats,
    out: Floats,
) -> float:
    """Put each value's odds under the constraints in `out`, and give the share that they leave.

    `chances` are the composer's probabilities for note i, and `expected` the listener's, if
    there are bounds. `out` starts as the bits that each value costs already.
    """
    free, floor = checks.slot_notes[task.slots[i]], task.tail * greatest(chances)
    left = whole = 0.0
    is_stuck = False
    for is_tail in (False, True):
        for value, chance in enumerate(chances):
            if (chance < floor) != is_tail:
                continue
            bits, out[value] = out[value], 0
            if is_tail and not is_stuck:
                continue
            odds = chance**task.sharpness
            whole += odds
            if task.allowed[free, value]:
                values[free] = value
                bits += bits_of(checks, free, values)
                bits += _bound_cost(task, i, last, value, expected) if len(task.bounds) else 0.0
                out[value] = odds * 2.0 ** -min(max(bits, -600.0), 600.0)
                left += out[value]
        is_stuck = left <= task.tail_below * whole
    return left / whole


@inlined
def _initial(task: NotesToDraw, checks: Checks, start: Ints, count: int) -> Particles:
    """Equal particles that hold only the pinned notes."""
    values, rows = np.zeros((count, len(start)), np.int64), (count, len(task.slots))
    notes, moves = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    for p in range(count):
        for free, value in enumerate(start):
            values[p, free] = value
            _write(task, checks, free, value, notes[p])
    heard_notes, heard_moves = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    misses, scores = np.zeros(count, np.int64), np.zeros(count)
    return Particles(values, notes, moves, heard_notes, heard_moves, misses, scores, scores.copy())


@inlined
def _hear(task: NotesToDraw, particles: Particles, p: int, i: int, expected: Floats) -> None:
    """Give the listener a particle's note i, and count it if it is out of bounds."""
    symbol = particles.notes[p, i]
    particles.heard_notes[p, i] = task.heard_as[symbol]
    if len(task.bounds):
        own = _bound_cost(task, i, particles.notes[p, i - 1], symbol, expected)
        before = _miss_cost(task, i, ENTROPY, _entropy(expected))
        particles.misses[p] += own + before > 0
        # A drawn note has paid its own cost already, in `_constrain`.
        particles.log_weights[p] -= before + (own if task.roles[i] != DRAWN else 0.0)


@inlined
def _replace(particles: Particles, dead: int, parent: int) -> None:
    # Plain loops, since numba takes seconds to compile an assignment to a slice.
    for free in range(particles.values.shape[1]):
        particles.values[dead, free] = particles.values[parent, free]
    for rows in (particles.notes, particles.moves, particles.heard_notes, particles.heard_moves):
        for note in range(rows.shape[1]):
            rows[dead, note] = rows[parent, note]
    particles.misses[dead] = particles.misses[parent]
    particles.scores[dead] = particles.scores[parent]


@jitable
def _resample(particles: Particles, below: float, uniform: float) -> None:
    """Systematic resampling, if the effective share of the particles is `below` a threshold."""
    log_weights = particles.log_weights
    count, best, total, squares = len(log_weights), greatest(log_weights), 0.0, 0.0
    for log_weight in log_weights:
        total, squares = total + 2 ** (log_weight - best), squares + 4 ** (log_weight - best)
    if total**2 >= count * below * squares:
        return
    copies, reached = np.zeros(count, np.int64), uniform
    for p in range(count):
        before, reached = reached, reached + count * 2 ** (log_weights[p] - best) / total
        copies[p], log_weights[p] = int(reached) - int(before), 0
    # A particle that survives stays in its row, and its further copies fill the rows of the dead.
    parent = 0
    for dead in range(count):
        if not copies[dead]:
            while parent < count - 1 and copies[parent] < 2:
                parent += 1
            copies[parent], copies[dead] = copies[parent] - 1, 1
            _replace(particles, dead, parent)


@kernel
def run_filter(
    task: NotesToDraw,
    checks: Checks,
    plan: PitchPlan,
    composer: Scorer,
    listener: Scorer,
    course: Course,
    start: Ints,
    uniforms: Floats,
) -> Particles:
    """The particles after the last note. `start` has the pinned values.

    `uniforms[i]` are note i's random numbers: one for each particle, and one to resample with.
    The listener is asked only if it has buffers, which it needs only for bounds on surprise.
    """
    count, size = uniforms.shape[1] - 1, task.allowed.shape[1]
    particles = _initial(task, checks, start, count)
    chances, odds, expected = np.zeros(size), np.zeros(size), np.zeros(len(listener.melody.gamut))
    scores = np.zeros(size)
    for i, role in enumerate(task.roles):
        free = checks.slot_notes[task.slots[i]]
        for p in range(count):
            melody = _with_notes(composer.melody, particles.notes[p], particles.moves[p])
            heard = _with_notes(listener.melody, particles.heard_notes[p], particles.heard_moves[p])
            if len(listener.given):
                _describe(listener, heard, i, 0, len(expected))
                _predict(listener, i, expected)
            if role != KNOWN:
                _describe(composer, melody, i, 0, size)
                describe_aims(melody, plan, i, composer.given[i], composer.options[0])
                _predict(composer, i, chances)
            elif course.judged[i]:
                _describe(composer, melody, i, melody.notes[i], melody.notes[i] + 1)
            if course.judged[i]:
                _judge(course, composer, i, scores)
            if role == WEIGHED:
                particles.log_weights[p] += log2(chances[melody.notes[i]])
            so_far = particles.scores[p]
            if role == DRAWN:
                for value, score in enumerate(scores):
                    odds[value] = _course_cost(course, i, so_far, score)
                values = particles.values[p]
                left = _constrain(
                    task, checks, i, melody.notes[i - 1], values, chances, expected, odds
                )
                particles.log_weights[p] += log2(left + 1e-300)
                values[free] = draw_index(odds, uniforms[i, p], 0.0) if left else start[free]
                _write(task, checks, free, values[free], melody.notes)
            if course.judged[i]:
                score = scores[melody.notes[i]]
                particles.scores[p] += score
                if role != DRAWN:
                    particles.log_weights[p] -= _course_cost(course, i, so_far, score)
            _hear(task, particles, p, i, expected)
            _record_move(melody, i)
            _record_move(heard, i)
        _resample(particles, task.resample_below, uniforms[i, count])
    return particles
