"""The cheapest way through a tune's moments, found exactly, repeats and all."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
from attrs import frozen

from bagana.arrange.moments import Moment
from bagana.arrange.rules import VoiceRule
from bagana.arrange.voicings import Motion, Voicings
from bagana.core.arrays import Floats, Ints
from bagana.exact.buckets import Potential, minimise

# One breach of a rule outweighs all the preferences of the longest tune.
BREACH = 1e8
# Enough for every way of three moments, which is what a repeat takes.
# Repeats that overlap may need more, and are then set well but not provably best.
_MOST_CELLS = 2**24

Links = Sequence[tuple[int, int]]


@frozen
class Texture:
    """Some voices: the `ways` open to them, the rules that they keep, and what they prefer."""

    ways: Callable[[Moment], Voicings]
    way_rules: tuple[VoiceRule[Voicings], ...]
    motion_rules: tuple[VoiceRule[Motion], ...]
    way_costs: Callable[[Voicings], Ints]
    motion_costs: Callable[[Motion], Ints]

    def costs(self, ways: Voicings) -> Floats:
        breaches = sum(rule.weight * rule.breaches(ways) for rule in self.way_rules)
        return np.asarray(self.way_costs(ways) + BREACH * breaches, np.float64)

    def costs_between(self, before: Voicings, after: Voicings) -> Floats:
        motion = Motion(before, after)
        breaches = sum(rule.weight * rule.breaches(motion) for rule in self.motion_rules)
        return np.asarray(self.motion_costs(motion) + BREACH * breaches, np.float64)


@frozen(eq=False)
class Leading:
    """One way for each moment, and the cost of them all."""

    ways: list[Voicings]
    cost: float


def _cheapest(
    texture: Texture, choices: Sequence[tuple[Voicings, Floats]], links: Links
) -> Leading:
    """`choices` has each moment's ways, with their own costs."""
    ways, between = [ways for ways, _ in choices], cache(texture.costs_between)
    tables = [Potential((i,), costs) for i, (_, costs) in enumerate(choices)]
    for i, j in links:
        costs = between(ways[i], ways[j])
        tables.append(Potential((i, j), costs) if i < j else Potential((j, i), costs.T))
    _, chosen = minimise(list(map(len, ways)), tables, _MOST_CELLS)
    cost = sum(float(table.costs[tuple(chosen[i] for i in table.notes)]) for table in tables)
    return Leading([each.only([way]) for each, way in zip(ways, chosen, strict=True)], cost)


def lead(texture: Texture, moments: Sequence[Moment], links: Links) -> Leading:
    """The voicing of least cost.

    Most ways break a rule by themselves. They are tried only if they could make up for that.
    """
    every = {moment: texture.ways(moment) for moment in dict.fromkeys(moments)}
    costs = {moment: texture.costs(ways) for moment, ways in every.items()}
    breached = {moment: np.rint(own / BREACH) for moment, own in costs.items()}
    fewest = {moment: own.min() for moment, own in breached.items()}

    def within(slack: float) -> Leading:
        tried = {moment: own <= fewest[moment] + slack for moment, own in breached.items()}
        choices = {m: (every[m].only(ways), costs[m][ways]) for m, ways in tried.items()}
        return _cheapest(texture, [choices[moment] for moment in moments], links)

    found = within(0)
    slack = round(found.cost / BREACH) - sum(fewest[moment] for moment in moments)
    for i, j in links if slack else ():
        # Some breaches between two moments cannot be avoided by any ways.
        if texture.costs_between(found.ways[i], found.ways[j]).item() > BREACH / 2:
            slack -= round(
                texture.costs_between(every[moments[i]], every[moments[j]]).min() / BREACH
            )
    return min(found, within(slack), key=lambda each: each.cost) if slack else found


def breaches(texture: Texture, found: Leading, links: Links) -> Iterator[tuple[int, str]]:
    """Each moment in which a rule gave way, with that rule."""
    if found.cost < BREACH / 2:
        return
    for i, way in enumerate(found.ways):
        yield from ((i, rule.name) for rule in texture.way_rules if np.any(rule.breaches(way)))
    for i, j in links:
        motion = Motion(found.ways[i], found.ways[j])
        yield from (
            (j, rule.name) for rule in texture.motion_rules if np.any(rule.breaches(motion))
        )
