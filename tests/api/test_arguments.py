"""The library takes what people pass, and answers anything else with an InputError."""

import attrs
import numpy as np
import pytest

import bagana
from tests.strategies import ROOT

SONGS = ROOT / "corpus" / "songs"


def notes(result):
    return [piece.notes for piece in result.pieces]


def test_a_list_of_tunes_is_several_and_a_list_of_notes_is_one():
    two = [(4, 2, 4), (5, 1, 3)]
    for several in (["4 2 4", "5 1 3"], ["424", "513"], two, np.array(two), iter(two)):
        assert notes(bagana.score(several)) == two
    for one in (["4", "2", "4"], [4, 2, 4], np.array([4, 2, 4]), ["A2", "C2", "A2"]):
        assert notes(bagana.score(one)) == two[:1]


def test_pieces_tunes_and_paths_stand_for_each_other(tmp_path):
    result = bagana.sample(count=3, seed=1)
    paths = bagana.write(list(result.pieces), [tmp_path / "p.mid"])
    tunes = bagana.read(paths).tunes
    for given in (result, result.pieces, paths, tunes, bagana.read(*paths)):
        assert notes(bagana.score(given)) == notes(result)
        assert len(bagana.inspect(given).tunes) == len(bagana.train(given).held_out) == 3
        assert [spec.template.melody for spec in bagana.briefs(template=given).specs] == notes(
            result
        )
    bagana.write(tunes, tmp_path / "book.abc")
    assert len(bagana.read(tmp_path / "book.abc").tunes) == 3


def test_a_piece_lends_its_own_form_and_a_training_its_style():
    piece, training = bagana.generate(seed=1).piece, bagana.train(SONGS)
    made = bagana.generate(style=training, template=piece, objective="XE", seed=1).piece
    assert (made.spec.template.form, made.spec.style) == (piece.spec.template.form, training.style)


def test_numpy_numbers_are_numbers():
    def made(n, x):
        options = {"pattern": "A B", "lengths": {"A": n(4), "B": n(3)}, "pins": {n(2): n(5)}}
        return bagana.generate(seed=n(1), count=n(2), max_leap=n(7), target=x(0.5), **options)

    plain, fancy = made(int, float), made(np.int32, np.float32)
    assert plain == fancy
    assert fancy.to_json()["seed"] == 1
    assert type(fancy.seed) is int


def test_a_callable_object_is_a_metric():
    @attrs.define
    class Leap:
        scale: float

        def __call__(self, a, b):
            return self.scale * abs(a.midi - b.midi)

    for metric in (bagana.Metric("Leap", Leap(2)), Leap(2)):
        piece = bagana.score("C2 D2 A2", metrics=[metric]).piece
        assert piece.metrics.extra == (("Leap", 9.0),)
        assert bagana.generate(metrics=[metric], objective="XE").piece.metrics.extra[0][1] < 2


STRANGE = [3.5, object(), {"a": object()}, [[object()]], 1j]
CALLS = {
    bagana.generate: [*bagana.BriefOptions.__annotations__, "seed", "count", "search", "progress"],
    bagana.sample: ["seed", "count", "cancel"],
    bagana.solve: ["hint", "seed"],
    bagana.compare: ["templates", "objectives", "searches", "seeds", "executor"],
    bagana.train: ["mode", "metre", "tune", "alphabet", "unword_lengths", "name"],
    bagana.inspect: ["mode", "metre", "part", "read_key"],
}


@pytest.mark.parametrize("value", STRANGE, ids=lambda value: type(value).__name__)
def test_anything_else_is_an_input_error(value):
    for function, names in CALLS.items():
        for name in set(names) - {"vary", "tempo"}:
            with pytest.raises(bagana.InputError):
                function(**{name: value})
    for function in (*CALLS, bagana.score, bagana.read, bagana.write, bagana.load_style):
        with pytest.raises(bagana.InputError):
            function(value)
    with pytest.raises(bagana.InputError):
        bagana.generate(metrics=[bagana.Metric("m", value)])


@pytest.mark.parametrize("option", [{"count": True}, {"pins": {1: 1j}}, {"pins": {1j: 1}}])
def test_a_flag_is_no_number_and_a_mapping_is_checked_throughout(option):
    with pytest.raises(bagana.InputError, match="cannot be"):
        bagana.sample(**option)


def test_editing_the_json_of_a_result_spoils_no_other():
    result = bagana.sample(count=2, seed=1)

    def wipe(value):
        if isinstance(value, dict | list):
            for item in list(value.values() if isinstance(value, dict) else value):
                wipe(item)
            value.clear()

    before = repr(result.to_json())
    wipe(result.to_json())
    assert repr(result.to_json()) == before
