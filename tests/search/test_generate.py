import itertools
import pickle
import signal

import pytest

import bagana
from bagana import Metric, Note, Rule
from tests.strategies import REFERENCE, ROOT

CASES = [(name, objective) for name in REFERENCE for objective in REFERENCE[name]["results"]]
LONG = {"pattern": "||: A B A C :|| ||: D B E C :||", "first": 4, "last": 2}


@pytest.mark.parametrize(("template", "objective"), CASES)
def test_the_default_search_reaches_each_reference_value(template, objective):
    best = REFERENCE[template]["results"][objective][objective[:2]]
    for seed in range(3):
        piece = bagana.generate(template=template, objective=objective, seed=seed).piece
        assert not any(piece.faults)
        assert piece.value == pytest.approx(best, abs=1e-4 if objective[:2] == "DE" else 1e-9)


def test_it_reaches_the_proved_optimum_of_a_thousand_free_notes():
    piece = bagana.generate(**LONG, lengths=dict.fromkeys("ABCDE", 200), objective="XEu").piece
    assert piece.value == pytest.approx(1.067455, abs=1e-6)


def test_the_papers_search_beats_random_search_and_keeps_its_stopping_rule():
    paper, chance = (
        bagana.generate(objective="XE", search=name, seed=1, trace=True).piece
        for name in ("paper", "random")
    )
    assert 1.168557545 - 1e-9 <= paper.value < 1.25 < chance.value
    assert (paper.notes[0], paper.notes[-1]) == (chance.notes[0], chance.notes[-1]) == (4, 2)
    gaps = [b.moves - a.moves for a, b in itertools.pairwise(paper.trace)]
    assert max(gaps) <= 1000


@pytest.mark.parametrize("search", ["default", "paper"])
def test_a_trace_only_improves_and_does_not_change_the_result(search):
    traced = bagana.generate(objective="DI", seed=5, search=search, trace=True).piece
    values = [
        bagana.score(m.notes, template="tew-semagn-hagere").piece.metrics.di for m in traced.trace
    ]
    assert values == sorted(set(values), reverse=True)
    assert traced.trace[-1].notes == traced.notes
    assert traced.notes == bagana.generate(objective="DI", seed=5, search=search).piece.notes


def test_the_result_does_not_depend_on_the_number_of_threads(monkeypatch):
    results = []
    for threads in (1, 3):
        monkeypatch.setattr("bagana.runtime.threads.cores", lambda threads=threads: threads)
        results.append(bagana.generate(seed=3, count=3, objective="XEu"))
    assert results[0] == results[1]
    assert len({*results, pickle.loads(pickle.dumps(results[0]))}) == 1


def test_a_target_stops_the_search_early():
    piece = bagana.generate(objective="DIu", seed=1, target=0.2, trace=True).piece
    assert piece.value <= 0.2
    assert piece.trace[-1].evaluations < 1000


def test_ctrl_c_returns_the_best_piece_so_far():
    sent = []

    def interrupt(step):
        if step.task == "Searching" and not sent:
            sent.append(step)
            signal.raise_signal(signal.SIGINT)

    result = bagana.generate(time_limit=600, progress=interrupt)
    assert result.interrupted
    assert result.piece.metrics.di < 0.1


@pytest.mark.parametrize("objective", ["XEu", "DIu"])
def test_several_pieces_differ_in_30_percent_of_their_unpinned_notes(objective):
    pieces = bagana.generate(objective=objective, count=5, seed=1).pieces
    assert len(pieces) == 5
    for a, b in itertools.combinations(pieces, 2):
        assert sum(x != y for x, y in zip(a.notes[:25], b.notes[:25], strict=True)) >= 0.3 * 23
    assert not any(piece.metrics.unwords for piece in pieces)


def test_too_few_distinct_pieces_are_told():
    result = bagana.generate(pattern="A", lengths="A=2", first=4, count=9, seed=1)
    assert sorted(piece.notes[1] for piece in result.pieces) == [1, 2, 3, 4, 5]
    assert "only 5 of 9" in str(result.notices[0])


@pytest.mark.parametrize("command", [bagana.generate, bagana.sample])
def test_hard_constraints_hold(command):
    options = {"lowest": "D2", "max_leap": 4, "forbid": ["5 5", "1 3 1 3 1 3 1 3"], "last": "F"}
    piece = command(seed=2, pins={"A3.4": 3}, **options).piece
    midi = [piece.pitches[note].midi for note in piece.spec.template.form.played]
    heard = "".join(map(str, piece.tune.played))
    assert min(midi) >= 38
    assert max(abs(a - b) for a, b in itertools.pairwise(midi)) <= 4
    assert "55" not in heard
    assert "13131313" not in heard
    assert (piece.notes[15], piece.notes[-1]) == (3, 1)


def test_kept_segments_stay_and_the_rest_is_composed_again():
    first = bagana.generate(seed=1, objective="XE").piece
    second = bagana.generate(seed=2, keep="A1,A2", keep_from=first).piece
    assert second.notes[:12] == first.notes[:12]
    assert second.notes[12:25] != first.notes[12:25]


def test_a_shifted_segment_moves_along_the_scale():
    notes = bagana.generate(pattern="A A+2", lengths="A=5", seed=1).piece.notes
    scale = [2, 3, 1, 5, 4]
    assert [scale[scale.index(note) + 2] for note in notes[:5]] == list(notes[5:])


@pytest.mark.parametrize("command", [bagana.generate, bagana.sample])
def test_constraints_that_cannot_hold_together_are_named(command):
    with pytest.raises(bagana.InfeasibleError, match="no leap over 1 semitones") as caught:
        command(max_leap=1, forbid=["3 3 3"])
    assert "pinned to 4" in str(caught.value)
    assert "3 3 3" not in str(caught.value)


def test_faults_that_cannot_be_avoided_are_told():
    result = bagana.generate(pattern="A", lengths="A=5", pins={1: 4, 2: 2, 3: 1}, objective="XEu")
    assert result.piece.metrics.unwords == 1
    assert "an order that the style avoids (4 2 1)" in str(result.notices[0])


def test_a_researchers_metric_and_rule_are_optimised_and_shown():
    def leap(a: Note, b: Note) -> float:
        return abs(a.midi - b.midi)

    def moves_on(a: Note, b: Note, c: Note) -> bool:
        return a != c

    options = {"pattern": "||: A :||", "lengths": "A=5", "metrics": [Metric("leap", leap, 0.5)]}
    piece = bagana.generate(**options, objective="XE", rules=[Rule("moves on", moves_on)]).piece
    rows = (
        r
        for r in itertools.product(range(1, 6), repeat=5)
        if all(r[i] != r[i - 2] for i in range(5))
    )
    scored = bagana.score(*rows, **options).pieces
    best = min(p.metrics.xe + 0.5 * p.metrics.by_name()["leap"] for p in scored)
    assert piece.value == pytest.approx(best)
    midi = [pitch.midi for pitch in piece.pitches]
    assert piece.metrics.extra == (("leap", sum(abs(midi[i] - midi[i - 1]) for i in range(5)) / 5),)


@pytest.mark.parametrize("command", [bagana.generate, bagana.sample])
def test_no_long_passage_is_copied_unless_it_is_kept(command):
    tunes = bagana.read(ROOT / "corpus" / "songs").tunes
    style, known = bagana.train(tunes).style, [" ".join(map(str, tune.played)) for tune in tunes]

    def copies(notes):
        runs = (" ".join(map(str, notes[i : i + 7])) for i in range(len(notes) - 6))
        return any(run in tune for run in runs for tune in known)

    options = {"style": style, "pattern": "A B", "lengths": "A=10,B=30", "max_copy": 6, "seed": 1}
    assert copies(command(**options | {"max_copy": "off"}).piece.notes)
    assert not copies(command(**options).piece.notes)
    piece = command(**options, keep="A", keep_from=(tunes[0].played * 9)[:40]).piece
    assert (piece.copied.start, piece.copied.kept) == (0, 10)
    assert piece.copied.length <= 16
    assert not copies(piece.notes[10:])


def test_the_natural_note_may_follow_a_long_kept_passage():
    melody = "4 5 1 3 2 4 2 3 1 5 4 2"
    options = {"pattern": "A B", "lengths": "A=10,B=2", "template_melody": melody, "keep": "A"}
    endings = {
        most: {p.notes[10:] for p in bagana.sample(**options, max_copy=most, count=200).pieces}
        for most in (1, 2)
    }
    assert (4, 2) in endings[2]
    assert (4, 2) not in endings[1]
