"""Random small problems, and their optima by trying every piece.

Nothing here imports the product: the played order, the windows and each metric are worked out
again from their definitions. Symbols are 1, 2, 3 ..., low to high.
"""

import math
import random
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

MIDI = {1: 60, 2: 62, 3: 64, 4: 67, 5: 69}
OBJECTIVES = [base + letters for base in ("XE", "DI", "DE") for letters in ("", "u", "i", "ui")]


@dataclass(frozen=True)
class Case:
    """A problem. `written` holds each note's segment, its place in it, and its shift."""

    pattern: str
    lengths: dict
    written: list
    played: list
    matrix: list
    mean: float
    unwords: list
    objective: str
    melody: list
    pins: dict
    max_leap: int | None
    allowed: list | None
    forbidden: list
    max_copy: int | None
    own_costs: dict | None

    @property
    def symbols(self):
        return range(1, len(self.matrix) + 1)

    @cached_property
    def windows(self):
        """For each length, the distinct tuples of written notes that are heard in a row."""
        played = self.played
        return {
            n: {tuple(played[i : i + n]) for i in range(len(played) - n + 1)} for n in range(1, 10)
        }

    def pieces(self):
        """Every row of written notes that keeps the form."""
        free = sorted({(name, place) for name, place, _ in self.written})
        first_shift = {name: shift for name, _, shift in reversed(self.written)}
        for choice in product(self.symbols, repeat=len(free)):
            value = dict(zip(free, choice, strict=True))
            notes = [value[name, i] + shift - first_shift[name] for name, i, shift in self.written]
            if all(note in self.symbols for note in notes):
                yield notes

    def heard(self, notes, length):
        return [tuple(notes[i] for i in window) for window in self.windows[length]]

    def bits(self, a, b):
        chance = self.matrix[a - 1][b - 1]
        return -math.log2(chance) if chance else math.inf

    def contour(self, notes):
        steps = [(self.bits(a, b), self.bits(b, c)) for a, b, c in self.heard(notes, 3)]
        return [0 if x == y or abs(x - y) <= 1e-9 else 1 if y > x else -1 for x, y in steps]

    def copies(self, notes):
        tune, heard = ([row[i] for i in self.played] for row in (self.melody, notes))
        pinned = {self.written[i][:2] for i in self.pins}
        for start, source in product(range(len(tune)), repeat=2):
            copied = 0
            for i, ours, theirs in zip(
                self.played[start:], heard[start:], tune[source:], strict=False
            ):
                if ours != theirs:
                    break
                copied += self.written[i][:2] not in pinned
            if copied > self.max_copy:
                return True
        return False

    def with_pins(self, notes):
        """The notes with each pinned one, and every repeat of it, set as its pin says."""
        pinned = {self.written[i][:2]: note - self.written[i][2] for i, note in self.pins.items()}
        return [
            pinned[name, i] + shift if (name, i) in pinned else note
            for (name, i, shift), note in zip(self.written, notes, strict=True)
        ]

    def broken(self, notes):
        """The hard constraints that the notes break."""
        leap = max(abs(MIDI[a] - MIDI[b]) for a, b in self.heard(notes, 2))
        checks = {
            **{("pin", place): notes[place] != symbol for place, symbol in self.pins.items()},
            **{("word", word): word in self.heard(notes, len(word)) for word in self.forbidden},
            ("leap",): self.max_leap is not None and leap > self.max_leap,
            ("allowed",): self.allowed is not None and not set(notes) <= set(self.allowed),
            ("copy",): self.max_copy is not None and self.copies(notes),
        }
        return {name for name, is_broken in checks.items() if is_broken}

    def base(self, pairs):
        """With a transition of probability zero, XE is compared on the other transitions."""
        if self.objective.startswith("DI"):
            squares = 0.0
            for a in self.symbols:
                after = [y for x, y in pairs if x == a]
                for b in self.symbols:
                    share = after.count(b) / len(after) if after else 0.0
                    squares += (self.matrix[a - 1][b - 1] - share) ** 2
            return math.sqrt(squares) / len(self.matrix)
        bits = [self.bits(a, b) for a, b in pairs]
        xe = sum(filter(math.isfinite, bits)) / len(pairs)
        return xe if self.objective.startswith("XE") else abs(self.mean - xe)

    def cost(self, notes):
        """Impossible transitions, unwords, contour misses and the base, in order of priority."""
        pairs, letters = self.heard(notes, 2), self.objective[2:]
        impossible = sum(math.isinf(self.bits(a, b)) for a, b in pairs)
        unwords = misses = own = 0
        if "u" in letters:
            unwords = sum(self.heard(notes, len(word)).count(word) for word in self.unwords)
        if "i" in letters:
            contours = zip(self.contour(notes), self.contour(self.melody), strict=True)
            misses = sum(ours != theirs for ours, theirs in contours)
        if self.own_costs:
            own = sum(self.own_costs[pair] for pair in pairs) / len(pairs)
        return impossible, unwords, misses, self.base(pairs) + own

    def optimum(self):
        """The least cost, or None if no piece meets the hard constraints."""
        return min((self.cost(n) for n in self.pieces() if not self.broken(n)), default=None)


def random_form(rng, free_notes, shifts=True):
    """A typed pattern and its lengths, with its written notes and the order they are played in."""
    cuts = sorted(rng.sample(range(1, free_notes), min(free_notes - 1, rng.randint(0, 3))))
    lengths = dict(zip("ABCD", (b - a for a, b in pairwise([0, *cuts, free_notes])), strict=False))
    unused, written = list(lengths), []

    def block():
        start, names = len(written), []
        for _ in range(rng.randint(1, 2)):
            name = unused.pop(0) if unused and rng.random() < 0.7 else rng.choice(list(lengths))
            unused[:] = [other for other in unused if other != name]
            shift = rng.choice([-1, 1]) if shifts and rng.random() < 0.12 else 0
            written.extend((name, i, shift) for i in range(lengths[name]))
            names.append(f"{name}{shift:+d}" if shift else name)
        return " ".join(names), list(range(start, len(written)))

    texts, passes, last_passes = [], [], []
    while unused or not texts or rng.random() < 0.3:
        text, body = block()
        kind = rng.choice(["plain", "cycle", "cycle", "endings"])
        if kind == "plain":
            text, whole, last = text + " ||", body, body
        elif kind == "cycle":
            times = rng.choice([2, 2, 3])
            text, whole, last = f"||: {text} :||x{times}", body * times, body
        else:
            (one, first), (two, second) = block(), block()
            text = f"||: {text} [1 {one} :|| [2 {two} ||"
            whole, last = body + first + body + second, body + second
        texts.append(text)
        passes += whole
        last_passes += last
    if rng.random() < 0.2 or len(passes) < 2:
        texts.append("D.C.")
        passes += last_passes
    return " ".join(texts), lengths, written, passes


def random_case(seed):
    """A problem with at most about 2,000 pieces."""
    rng = random.Random(seed)
    size = rng.randint(2, 5)
    symbols = range(1, size + 1)
    most_notes = int(math.log(2200, size))
    pattern, lengths, written, played = random_form(rng, rng.randint(1, most_notes))

    def row():
        zeros = rng.choice([0, 0, 0.3])
        weights = [(rng.random() >= zeros) * rng.choice([1, rng.random()]) for _ in symbols]
        return [w / sum(weights) for w in weights] if any(weights) else row()

    def words(count, sizes):
        return sorted({tuple(rng.choices(symbols, k=rng.choice(sizes))) for _ in range(count)})

    def sometimes(value):
        return value if rng.random() < 0.2 else None

    long_runs = [(symbol,) * 8 for symbol in symbols if rng.random() < 0.3]
    return Case(
        pattern=pattern,
        lengths=lengths,
        written=written,
        played=played,
        matrix=[row() for _ in symbols],
        mean=rng.uniform(0.3, 2.5),
        unwords=words(rng.randint(0, 8), [2, 3, 3, 4]) + long_runs,
        objective=rng.choice(OBJECTIVES),
        melody=rng.choices(symbols, k=len(written)),
        pins={rng.randrange(len(written)): rng.choice(symbols) for _ in range(rng.randint(0, 2))},
        max_leap=sometimes(rng.randint(2, 7)),
        allowed=sometimes(rng.sample(symbols, size - 1)),
        forbidden=sometimes(words(3, [2, 3, 4]) + long_runs) or [],
        max_copy=sometimes(rng.randint(1, 5)),
        own_costs=sometimes({pair: rng.uniform(-1, 1) for pair in product(symbols, repeat=2)}),
    )
