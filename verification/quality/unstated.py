"""Ten-fold bits on Pearce's three sets, with their keys as the files state them and with none.

python -m verification.quality.unstated
"""

import time

from attrs import evolve

import bagana
from verification.quality.listeners import pearce_tunes
from verification.quality.prediction import SETS


def timed(tunes, **options):
    start = time.perf_counter()
    found = bagana.predict(tunes, **options)
    return found, time.perf_counter() - start


def main():
    for name in ("chorales", "nova-scotia", "children"):
        stated = pearce_tunes(SETS[name][0])
        keyless = [evolve(tune, stated=evolve(tune.stated, key=None)) for tune in stated]
        style, seconds = bagana.train(stated).style, []
        for label, tunes in (("stated", stated), ("no key", keyless)):
            found, folded = timed(tunes, folds=10)
            seconds.append((folded, min(timed(tunes, style=style)[1] for _ in range(3))))
            bits = found.bits["other folds"], found.rhythm_bits["other folds"]
            print("{}, {}: pitch {:.3f}, rhythm {:.3f}".format(name, label, *bits))
        ratios = (slow / quick for quick, slow in zip(*seconds, strict=True))
        print("  times the time: {:.1f} with folds, {:.1f} with a style".format(*ratios))


if __name__ == "__main__":
    main()
