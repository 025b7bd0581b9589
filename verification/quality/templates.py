"""Whether tunes made with the default settings pass for real ones, and how well the model predicts.

python -m verification.quality.templates [COLLECTION ...] [--splits 3] [--calibrate]
"""

import argparse
import sys
from collections.abc import Sequence
from statistics import mean, median

import numpy as np

import bagana
from bagana.core.music.tune import Tune
from bagana.core.problem.metrics import information
from bagana.core.style import Style
from verification.quality.judge import auc
from verification.quality.other_features import other_features
from verification.quality.plain_composers import METHODS, composed
from verification.real_tunes import COLLECTIONS, collection, split

# The most that each figure may be on the reels. The model's bits are a share of the first order's.
TARGETS = {
    "AUC": 0.70,
    "equal to the template": 0.35,
    "copied, over real": 1,
    "bits, over first": 0.8,
}


def held_out_bits(style: Style, tunes: Sequence[Tune]) -> tuple[float, float]:
    """Mean bits of the rich and the first-order model on every written note but a tune's first."""
    rich, plain = [], []
    for tune in tunes:
        wide = style.including(tune.notes)
        bits = wide.rich.bits(wide.alphabet, tune.form, tune.rhythm, tune.notes)
        rich += np.delete(bits, tune.form.played[0]).tolist()
        windows = reversed(information(wide, tune.form, tune.notes).items())
        plain += {b: value for (_, b), value in windows if b != tune.form.played[0]}.values()
    return mean(rich), mean(plain)


def figures(tunes: list[Tune], seed: int, objective: str | None) -> dict[str, float]:
    training, real = split(tunes, seed)
    style = bagana.train(training).style
    pieces = [
        bagana.generate(style=style, template=tune, objective=objective, seed=i).pieces[0]
        for i, tune in enumerate(real)
    ]
    made = [piece.tune for piece in pieces]
    rich, plain = held_out_bits(style, real)
    copied = median(piece.copied.length for piece in pieces)
    shared = median(style.corpus.longest_copy(tune.played).length for tune in real)
    return {
        "templates": len(real),
        "AUC": auc(real, made),
        "AUC, other features": auc(real, made, other_features),
        "equal to the template": mean(piece.metrics.similarity for piece in pieces),
        "copied run": copied,
        "real tunes' copied run": shared,
        "copied, over real": copied / shared,
        "bits": rich,
        "first-order bits": plain,
        "bits, over first": rich / plain,
    }


def calibration(tunes: list[Tune], seed: int) -> dict[str, float]:
    training, real = split(tunes, seed)
    found = {method: auc(real, composed(method, training, real)) for method in METHODS}
    return found | {"real against real": auc(real, training[: len(real)])}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="*", default=["reels"], help=", ".join(COLLECTIONS))
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--objective", help="in place of the style's default")
    parser.add_argument("--calibrate", action="store_true", help="judge the plain composers")
    options = parser.parse_args()
    missed = False
    for name in options.collections:
        tunes = collection(name)
        runs = [
            calibration(tunes, seed)
            if options.calibrate
            else figures(tunes, seed, options.objective)
            for seed in range(options.splits)
        ]
        print(f"{name}: {len(tunes)} tunes; the mean, then each split")
        for figure in runs[0]:
            values = [run[figure] for run in runs]
            most = TARGETS.get(figure) if name == "reels" else None
            missed |= most is not None and mean(values) > most
            each = " ".join(f"{value:.3g}" for value in values)
            target = f"  target: at most {most}" if most else ""
            print(f"  {figure:32}{mean(values):7.3f}  ({each}){target}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
