"""The forms that the search is measured on, all in the built-in style."""

import json
from pathlib import Path

import bagana

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
PINS = {"first": 4, "last": 2}
# The search was tuned on these two, on the paper's own forms, and on a few like them.
HUNDRED = {"pattern": "||: A B A C :|| ||: D B D C :||", "lengths": "A=25,B=25,C=25,D=25", **PINS}
THOUSAND = {
    "pattern": "||: A B A C :|| ||: D B E C :||",
    "lengths": "A=200,B=200,C=200,D=200,E=200",
    **PINS,
}
# It was never tuned on the last of each size.
OTHERS = {
    25: [
        ("||: A B :|| ||: C D :|| B", "A=7,B=5,C=8,D=4"),
        ("A ||: B [1 C :|| [2 D || A", "A=8,B=9,C=3,D=4"),
        ("||: A B :|| C ||: D A :||", "A=5,B=8,C=7,D=6"),
    ],
    100: [
        ("A B ||: C A :|| D B", "A=22,B=19,C=35,D=24"),
        ("||: A [1 B :|| [2 C || ||: D B :||", "A=41,B=12,C=9,D=38"),
    ],
    1000: [("A ||: B C B :|| D ||: E A :||", "A=150,B=260,C=170,D=190,E=230")],
}


def other_forms(free_notes):
    """Options for each other form of about this size, with a melody drawn from the style."""
    for pattern, lengths in OTHERS[free_notes]:
        options = {"pattern": pattern, "lengths": lengths, **PINS}
        yield options | {"template_melody": bagana.sample(seed=0, **options).piece.notes}


def reference_target(template, objective):
    """The optimum in reference.json; for DE, anything within 1e-4 of it."""
    results = REFERENCE[template]["results"]
    if objective.startswith("DE"):
        return (results[objective]["DE"] if objective in results else 0) + 1e-4
    return results[objective][objective[:2]]
