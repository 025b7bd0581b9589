"""How many of 100 seeds reach each known optimum with default settings.

python -m verification.correctness.search_reliability [FIRST_SEED]
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import bagana
from verification.forms import HUNDRED, REFERENCE, THOUSAND, reference_target


def cases():
    for name, form in REFERENCE.items():
        for objective in (*form["results"], "DE", "DEu"):
            yield name, {"template": name}, objective, reference_target(name, objective)
    # These are known to six decimals.
    yield "100 free notes", HUNDRED, "XEu", 1.102391 + 5e-7
    yield "1,000 free notes", THOUSAND, "XEu", 1.067455 + 5e-7
    yield "100 free notes (best known)", HUNDRED, "DIu", 0.010960 + 5e-7
    yield "1,000 free notes (best known)", THOUSAND, "DIu", 0.000900 + 5e-7


def hits(options, objective, target, seeds):
    briefing = bagana.briefs(objective=objective, **options)
    with ThreadPoolExecutor(2) as pool:
        pieces = pool.map(lambda seed: bagana.generate(briefing, seed=seed).piece, seeds)
        return sum(not any(piece.faults) and piece.value <= target + 1e-9 for piece in pieces)


def main(first_seed=0):
    missed = False
    for name, options, objective, target in cases():
        count = hits(options, objective, target, range(first_seed, first_seed + 100))
        missed |= count < 99 and "best known" not in name
        print(f"{name}, {objective}: {count} of 100 (target for a proved value: 99)", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
