"""What the judges say of tunes whose quality is known: other real ones, and a Markov chain's.

python -m verification.quality.calibration [COLLECTION ...] [--chain] [--seed 0]
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import mean

from attrs import evolve

from bagana.core.tunes.tune import Tune
from verification.quality.close_judge import close_auc
from verification.quality.figures import figures_auc
from verification.quality.shapes import shapes_auc
from verification.quality.traits import trait_gaps
from verification.quality.trials import MOST_JUDGED
from verification.real_tunes import COLLECTIONS, collection


def by_chain(corpus: Sequence[Tune], templates: Sequence[Tune]) -> list[Tune]:
    """Each template's rhythm and repeat signs, with notes from the corpus's first-order chain."""
    after, draw = defaultdict(list), random.Random(0)
    for tune in corpus:
        for note, following in pairwise(tune.notes):
            after[note].append(following)
    firsts = [tune.notes[0] for tune in corpus]

    def walk(template: Tune) -> Tune:
        notes = [draw.choice(firsts)]
        while len(notes) < len(template.notes):
            notes.append(draw.choice(after[notes[-1]] or firsts))
        return evolve(template, notes=tuple(notes))

    return list(map(walk, templates))


def _verdict(real: Sequence[Tune], others: Sequence[Tune]) -> str:
    gaps = trait_gaps(real, others)
    worst = max(gaps, key=gaps.get)
    return (
        f"trees {close_auc(real, others):.2f}, figures {figures_auc(real, others):.2f}, "
        f"shapes {shapes_auc(real, others):.2f}, mean gap {mean(gaps.values()):.2f}, "
        f"worst trait {gaps[worst]:.2f} ({worst})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="*", default=["reels"], help=", ".join(COLLECTIONS))
    parser.add_argument("--chain", action="store_true", help="judge a first-order chain too")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.collections:
        tunes = collection(name)
        random.Random(options.seed).shuffle(tunes)
        count = min(MOST_JUDGED, len(tunes) // 2)
        real, rest = tunes[:count], tunes[count:]
        print(f"{name}: {count} tunes a side\n  real   {_verdict(real, rest[:count])}", flush=True)
        if options.chain:
            print(f"  chain  {_verdict(real, by_chain(rest, real))}", flush=True)


if __name__ == "__main__":
    main()
