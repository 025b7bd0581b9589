"""A client of the library. CI checks it with `mypy --strict` against the installed wheel."""

from pathlib import Path
from typing import BinaryIO, assert_type

import bagana
from bagana import Metric, Note, Piece, Rule


def leap(a: Note, b: Note) -> float:
    return abs(a.midi - b.midi)


def moves_on(a: Note, b: Note, c: Note) -> bool:
    return a != c


def compose(tunes: Path) -> Piece:
    style = bagana.train(tunes).style
    template = bagana.read(tunes).tunes[0]
    options: bagana.BriefOptions = {"style": style, "template": template, "max_leap": 7}
    result = bagana.generate(count=2, progress=lambda step: print(step.task), **options)
    assert_type(bagana.write(result, "new.abc", Path("new.html"), force=True), list[Path])
    return result.piece


def study() -> None:
    metrics, rules = [Metric("leap", leap, weight=0.1)], [Rule("moves on", moves_on)]
    solution = bagana.solve(objective="XEu", metrics=metrics, rules=rules)
    assert_type(solution.bound, float | None)
    assert_type(solution.piece.metrics.di, float)
    assert_type(bagana.sample(count=3).pieces[0].pitches[0].midi, int)
    assert_type(bagana.score("4 2 3 1").piece.metrics.xe, float | None)
    assert_type(bagana.inspect("tunes").templates[0], bagana.Template)
    assert_type(bagana.edit("tune.abc", browser=False).address, str)
    assert_type(bagana.listen("tunes", style="jigs.json").pairs[0].new, bagana.Tune)
    assert_type(bagana.pool_answers("answers").told_apart.low, float | None)
    bagana.write(bagana.compare(objectives=["XE"], seeds=3), "study.html")


def in_memory(file: BinaryIO) -> None:
    tunes = bagana.read(file, bagana.MusicData("K:G", "abc"), [60, 62], [[60, 62], [64, 65]])
    assert_type(bagana.to_abc(tunes), str)
    assert_type(bagana.predict(bagana.to_midi(tunes.tunes[0])), bagana.Predictions)
    assert_type(bagana.timed_notes(tunes.tunes[0])[0].start, float)


def slips() -> None:
    """Strict mode reports an ignore that is not needed, so each of these must be an error."""
    bagana.generate(objectiv="XE")  # type: ignore[call-arg]
    bagana.generate(max_leap="wide")  # type: ignore[arg-type]
    Rule("no notes", len)  # type: ignore[arg-type]
