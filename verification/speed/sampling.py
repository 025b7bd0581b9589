"""Sampling 1,000 pieces with no repeats, set-up included, against the package markovconstraints.

    pip install markovconstraints && python -m verification.speed.sampling

Both draw from the built-in matrix with the first and last finger fixed. bagana also keeps the
unwords out, which the peer cannot. Imports and loading compiled code are left out of both.
"""

import sys
import time
from statistics import median

from markovconstraints import markov_chain

import bagana

COUNT = 1000


def peer(notes):
    style = bagana.load_style()
    start, pairs = markov_chain.TransitionMatrix(0), markov_chain.TransitionMatrix(1)
    start[()] = dict.fromkeys(style.alphabet, 1 / len(style.alphabet))
    for symbol, row in zip(style.alphabet, style.transitions.tolist(), strict=True):
        pairs[symbol,] = dict(zip(style.alphabet, row, strict=True))
    process = markov_chain.get_markov_process([start, pairs], [[4], *[None] * (notes - 2), [2]])
    return [markov_chain.generate(process) for _ in range(COUNT)]


def ours(notes):
    result = bagana.sample(pattern="A", lengths={"A": notes}, first=4, last=2, count=COUNT)
    return [piece.notes for piece in result.pieces]


def seconds(draw, notes):
    start = time.perf_counter()
    pieces = draw(notes)
    elapsed = time.perf_counter() - start
    assert {(len(piece), piece[0], piece[-1]) for piece in pieces} == {(notes, 4, 2)}
    return elapsed


def main():
    ours(3)
    ratios = []
    for notes, runs in ((25, 15), (250, 5), (2500, 3)):
        pairs = [(seconds(peer, notes), seconds(ours, notes)) for _ in range(runs)]
        theirs, own = map(median, zip(*pairs, strict=True))
        ratios.append(theirs / own)
        print(
            f"{notes} notes: {own * 1e3:.1f} ms against {theirs * 1e3:.0f} ms, "
            f"{ratios[-1]:.0f}x (target: 30x)"
        )
    return min(ratios) < 30


if __name__ == "__main__":
    sys.exit(main())
