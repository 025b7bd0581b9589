"""Fits the default weights of the rules of harmony to some tunes' own chords.

    python -m verification.quality.chord_weights FILE...

It prints the fields of `TheoryWeights`. Those in the source are from the first two files of
Nottingham's reels.
"""

import sys

import numpy as np

import bagana
from bagana.models.harmony.crf import ascended, chord_examples
from bagana.models.harmony.theory import USUAL_WEIGHTS, TheoryWeights, theory


def main(files):
    examples = chord_examples(bagana.read(*files).tunes)
    # The tables are linear in the weights, so each weight's gradient is a sum over its own tables.
    units = [TheoryWeights(*row) for row in np.eye(len(USUAL_WEIGHTS))]
    bases = [[theory(each.batch.mode, unit) for unit in units] for each in examples]

    def gradients(changes):
        weights = TheoryWeights(*(USUAL_WEIGHTS + changes["weights"]))
        for each, basis in zip(examples, bases, strict=True):
            found = each.gradients(theory(each.batch.mode, weights))
            sums = [sum(np.vdot(found[name], tables[name]) for name in found) for tables in basis]
            yield {"weights": np.array(sums)}

    fitted = USUAL_WEIGHTS + ascended({"weights": np.zeros(len(units))}, gradients)["weights"]
    for name, weight in zip(TheoryWeights._fields, fitted, strict=True):
        print(f"    {name}: float = {round(weight, 1) + 0.0}")


if __name__ == "__main__":
    main(sys.argv[1:])
