"""Whole tunes, and the user's hand on them. Expected values are read from the written files."""

import json
import shlex
from fractions import Fraction
from itertools import pairwise

import music21
import numpy as np
import pytest

import bagana
from bagana import Key, Note, PieceMetric
from tests.synthetic import reels

# Bars 3 to 12 restate no others. All the rest rock between two fingers.
LOPSIDED = " ".join("42" * 4 + "1315544223151132445131542245513123234515" + "42" * 176)
OPENING = "X:1\nT:Mine\nM:4/4\nL:1/8\nK:G\nD2|G2BG dGBG|A3B c2BA|\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tunes")
    tunes = [*reels(24), *reels(12, seed=30, key=Key.parse("E minor"))]
    bagana.write(bagana.train(tunes), folder / "reels.json")
    bagana.write(reels(3, seed=70), folder / "mine.abc")
    (folder / "opening.abc").write_text(OPENING)
    return folder


@pytest.fixture(scope="module")
def style(folder):
    return bagana.load_style(folder / "reels.json")


@pytest.fixture(scope="module")
def tune():
    return reels(1, seed=70)[0]


def score_of(value, folder):
    [path] = bagana.write(value, folder / "out.musicxml", force=True)
    return music21.converter.parse(path, forceSource=True)


def bars(value, folder):
    """Each numbered bar's notes, as music21 reads them."""
    found = {}
    for measure in score_of(value, folder)[music21.stream.Measure]:
        notes = measure.getElementsByClass(music21.note.Note)
        found.setdefault(measure.number, []).extend((n.pitch.midi, n.quarterLength) for n in notes)
    return found


def test_with_no_template_each_tune_has_its_own_rhythm_and_a_key_of_the_corpus(style):
    tunes = [piece.tune for piece in bagana.generate(style=style, count=12, seed=1).pieces]
    assert len({tune.rhythm for tune in tunes}) == 12
    assert {str(tune.key) for tune in tunes} == {"D major", "E minor"}


def test_metre_mode_form_and_bars_choose(style, folder):
    options = {"metre": "4/4", "mode": "minor", "form": "AABBCC", "bars": 4}
    piece = bagana.generate(style=style, seed=2, **options).piece
    played = sum(piece.tune.rhythm[note].duration for note in piece.tune.form.played)
    assert (piece.tune.key.mode, played, len(bars(piece, folder))) == ("minor", 6 * 4 * 4, 12)


def test_a_whole_tune_keeps_the_hard_constraints_in_a_range_far_from_the_corpus(style):
    options = {"lowest": "C2", "highest": "G3", "max_leap": 5, "key": "C", "last": "C2"}
    for piece in bagana.generate(style=style, count=3, seed=3, **options).pieces:
        midi = [piece.pitches[note].midi for note in piece.tune.form.played]
        assert (min(midi), piece.pitches[-1].midi) == (36, 36)
        assert max(midi) <= 55
        assert max(abs(a - b) for a, b in pairwise(midi)) <= 5


def test_an_opening_is_continued_in_its_key_and_comes_back(style, folder):
    opening = bars(bagana.read(folder / "opening.abc"), folder)
    for piece in bagana.generate(style=style, start=folder / "opening.abc", count=3).pieces:
        whole = bars(piece, folder)
        assert (str(piece.tune.key), [whole[n] for n in range(3)]) == (
            "G major",
            [*opening.values()],
        )
        assert len(whole) > 8
        assert any(whole[n] == whole[1] for n in whole if n > 2)


def test_redone_bars_differ_and_all_others_stay(style, tune, folder):
    old = bars(tune, folder)
    result = bagana.generate(style=style, keep_from=tune, redo="1-2,15", count=4, seed=1)
    news = [bars(piece, folder) for piece in result.pieces]
    assert old[1] == old[5]
    for new in news:
        assert [number for number in old if new[number] != old[number]] == [1, 2, 15]
        assert [sum(length for _, length in new[n]) for n in (1, 2, 15)] == [4, 4, 4]
    assert len({repr(new) for new in news}) == 4
    assert any([length for _, length in new[1]] != [length for _, length in old[1]] for new in news)


def test_restatements_follow_if_asked(style, tune, folder):
    old = bars(tune, folder)
    new = bars(bagana.generate(style=style, keep_from=tune, redo=2, restate=True).piece, folder)
    assert [number for number in old if new[number] != old[number]] == [2, 6]
    assert new[2] == new[6]


def test_a_pin_locks_a_note_of_a_redone_bar(style, tune, folder):
    old = bars(tune, folder)
    piece = bagana.generate(style=style, keep_from=tune, redo=1, pins={2: tune.notes[1]}).piece
    new = bars(piece, folder)
    assert (new[1][1], len(new[1])) == (old[1][1], len(old[1]))
    assert new[1] != old[1]


@pytest.mark.parametrize("share", [0.1, 0.3, 0.8])
def test_a_variation_changes_about_that_share_and_keeps_the_repeats(style, tune, folder, share):
    piece = bagana.generate(style=style, keep_from=tune, vary=share, seed=1).piece
    differing = sum(a != b for a, b in zip(piece.pitches, tune.pitches, strict=True))
    assert differing / len(tune.notes) == pytest.approx(share, abs=0.03)
    new = bars(piece, folder)
    assert (piece.tune.rhythm, new[1], piece.pitches[-1]) == (tune.rhythm, new[5], tune.pitches[-1])


def test_faults_in_a_draw_are_mended_where_they_are(style, monkeypatch):
    asked = {"style": style, "pattern": "A", "lengths": "A=120", "max_copy": "off", "seed": 1}
    notes = list(bagana.generate(**asked).piece.notes)
    word = style.unwords[0].notes
    notes[40:76] = word * (36 // len(word))
    spoilt = np.array([style.places[note] for note in notes])
    monkeypatch.setattr("bagana.runs.retry.RetryPolicy.notes", lambda *_, **__: spoilt)
    piece = bagana.generate(**asked).piece
    assert piece.metrics.unwords == 0
    assert (piece.notes[:35], piece.notes[81:]) == (tuple(notes[:35]), tuple(notes[81:]))


def test_redone_bars_of_a_long_song_are_drawn_as_the_chain_has_them():
    """Minimising DI would fill them with the one step that the rest of the song is short of."""
    pieces = bagana.generate(keep_from=LOPSIDED, redo="3-12", count=40, seed=1).pieces
    assert len({piece.notes for piece in pieces}) == 40
    assert {piece.notes[:8] + piece.notes[48:] for piece in pieces} == {(4, 2) * 180}
    steps = [step for piece in pieces for step in pairwise(piece.notes[8:48])]
    after_3 = [after for before, after in steps if before == 3]
    # In the paper's Table 2, finger 3 goes to 1 with probability 0.694.
    assert after_3.count(1) / len(after_3) == pytest.approx(0.694, abs=0.1)
    assert {after for _, after in steps} == {1, 2, 3, 4, 5}
    assert len(after_3) > 150


def test_an_objective_that_is_asked_for_is_minimised_in_redone_bars():
    drawn, sought = (
        bagana.generate(keep_from=LOPSIDED, redo="3-12", seed=1, objective=objective).piece
        for objective in (None, "DI")
    )
    assert sought.metrics.di < drawn.metrics.di
    assert [dict(p.origin.settings).get("objective") for p in (drawn, sought)] == [None, "DI"]


def test_a_tune_in_a_mode_that_the_style_lacks_is_reworked_in_its_own(style):
    tune = reels(1, seed=71, key=Key.parse("G mixolydian"))[0]
    piece = bagana.generate(style=style, keep_from=tune, redo="1-8", seed=1).piece
    assert str(piece.tune.key) == "G mixolydian"
    assert {pitch.name for pitch in piece.pitches} <= set("GABCDEF")


def test_fingers_are_steered_too_with_the_built_in_style():
    first = bagana.generate(seed=1).piece
    started = bagana.generate(start="4:2 5 1 | 3 2", seed=1).piece
    assert (started.notes[:5], started.tune.rhythm[0].duration) == ((4, 5, 1, 3, 2), 2)
    assert len(started.notes) >= 32
    assert len(bagana.generate(start="4 2 4 5", count=4).pieces) == 4
    for options, most in (({"vary": 0.3}, 11), ({"redo": 1}, 6)):
        new = bagana.generate(keep_from=first, seed=1, **options).piece
        assert 0 < sum(a != b for a, b in zip(new.notes, first.notes, strict=True)) <= most


def test_score_transposes_with_its_chords_and_sets_tempo_and_title(folder):
    (folder / "t.abc").write_text('X:1\nM:6/8\nL:1/8\nK:Em\n"Em"EGB "D"AF^D|"Em"E6|]')
    style = bagana.train(folder / "t.abc")
    result = bagana.score(folder / "t.abc", style=style, key="G", tempo="3/8=116", title="Mine")
    score = score_of(result, folder)
    names = [note.nameWithOctave for note in score[music21.note.Note]]
    assert names == ["G4", "B-4", "D5", "C5", "A4", "F#4", "G4"]
    assert [chord.figure for chord in score[music21.harmony.ChordSymbol]] == ["Gm", "F", "Gm"]
    assert score[music21.tempo.MetronomeMark].first().getQuarterBPM() == 174
    assert score.metadata.bestTitle == "Mine"
    assert result.piece.metrics.xe == bagana.score(folder / "t.abc", style=style).piece.metrics.xe


def test_strong_beats_take_the_notes_of_given_chords(style, folder):
    tones = []
    for piece in bagana.generate(style=style, chords="G | C D | Em | D7", count=3, seed=1).pieces:
        score = score_of(piece, folder).flatten()
        for note in score.getElementsByClass(music21.note.Note):
            if note.beat in (1, 3) and note.measureNumber:
                chord = score.getElementAtOrBefore(note.offset, [music21.harmony.ChordSymbol])
                tones.append(note.pitch.pitchClass in chord.pitchClasses)
        assert piece.tune.key.fifths == 1
    assert sum(tones) >= 0.75 * len(tones) > 30


def test_chords_are_found_for_a_scored_or_a_generated_tune(style, tune):
    for result in (
        bagana.score(tune, style=style, chords="auto"),
        bagana.generate(style=style, mode="major", chords="auto", seed=1),
    ):
        assert str(result.piece.tune.chords[-1].chord) == "D"


@pytest.mark.parametrize("on_template", [True, False])
def test_surprises_lie_within_their_bounds_as_predict_gives_them(style, tune, folder, on_template):
    options = {"template": tune} if on_template else {"bars": 4}
    result = bagana.generate(style=style, surprise="9>=8,rest<=4.5", count=2, seed=1, **options)
    for each in heard(result, style, folder):
        bits = each["information"]
        assert bits[8] >= 8
        assert max(bits[:8] + bits[9:]) <= 4.5


def heard(result, style, folder):
    [path] = bagana.write(result, folder / "stimuli.abc", force=True)
    return bagana.predict(path, style=style).to_json()["tunes"]


@pytest.mark.parametrize(("bound", "least", "most"), [(">=2.6", 2.6, 9), ("<=1.2", 0, 1.2)])
def test_entropy_lies_within_its_bounds(style, folder, bound, least, most):
    result = bagana.generate(style=style, bars=4, surprise=f"Entropy: 9 {bound}", count=4, seed=1)
    assert all(least <= each["entropy"][8] <= most for each in heard(result, style, folder))


@pytest.mark.parametrize(("move", "sizes"), [("step", range(1, 3)), ("leap", range(3, 99))])
def test_a_pair_differs_in_its_surprising_step_or_leap_alone(style, folder, move, sizes):
    asked = {"form": "A", "bars": 4, "surprise": f"9>=5,9={move},rest<=6", "count": 3, "seed": 1}
    found = heard(bagana.generate(style=style, pairs=True, **asked), style, folder)
    assert [each["title"].endswith("(control)") for each in found] == [False, True] * 3
    for pair in zip(found[::2], found[1::2], strict=True):
        assert np.flatnonzero(np.subtract(*(each["pitches"] for each in pair))).tolist() == [8]
        assert pair[0]["information"][8] >= 5 >= 2 * pair[1]["information"][8]
        for each in pair:
            assert abs(each["pitches"][8] - each["pitches"][7]) in sizes
            assert max(np.delete(each["information"], 8)) <= 6


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"surprise": "9=step,9=leap"}, "both a step and a leap"),
        ({"surprise": "1=step"}, "first note follows none"),
        ({"surprise": "9=skip"}, "moves as 9=step"),
        ({"surprise": "entropy:9>=3,entropy:all<=2"}, "at least 3 bits and at most 2"),
        ({"pairs": True}, "make just one surprising"),
        ({"pairs": True, "surprise": "8-9>=6"}, "make just one surprising"),
        ({"pairs": True, "surprise": "9>=6", "pins": "9=2"}, "pinned"),
        ({"pairs": True, "surprise": "2>=6", "pattern": "A A", "lengths": "A=8"}, "repeated"),
    ],
)
def test_stimuli_that_cannot_be_are_refused(style, options, why):
    with pytest.raises(bagana.InputError, match=why):
        bagana.generate(style=style, seed=1, **options)


def test_a_note_knows_its_length_and_beat():
    def long_notes_are_low(a: Note) -> bool:
        return a.length == 1 or a.symbol == 2

    def opens_on_four(a: Note) -> bool:
        return a.beat != 1 or a.symbol == 4

    options = {"pattern": "A B", "lengths": "A=6,B=6", "rules": [long_notes_are_low, opens_on_four]}
    for piece in (bagana.generate(**options).piece, bagana.solve(**options, objective="XE").piece):
        assert piece.tune.rhythm[5].duration == Fraction(3)
        assert [piece.notes[i] for i in (0, 4, 5, 6, 10, 11)] == [4, 4, 2, 4, 4, 2]


def test_a_function_of_the_whole_piece_is_lowered_and_never_proved():
    def asymmetry(notes):
        return sum(a != b for a, b in zip(notes, notes[::-1], strict=True))

    options = {"pattern": "A", "lengths": "A=8", "objective": "XE", "pins": {2: 5}, "seed": 1}
    plain, mirrored = (
        bagana.generate(**options, metrics=[PieceMetric("asymmetry", asymmetry, weight)]).piece
        for weight in (0, 5)
    )
    assert plain.metrics.by_name()["asymmetry"] > 0
    assert mirrored.notes == mirrored.notes[::-1]
    with pytest.raises(bagana.InputError, match="Nothing can be proved about 'asymmetry'"):
        bagana.solve(**options, metrics=[PieceMetric("asymmetry", asymmetry)])


@pytest.mark.parametrize(
    "arguments",
    [
        "--count 3 --key 'A minor' --tempo 1/2=100 --title 'A reel' --sound flute",
        "--start opening.abc --count 2 --chords auto",
        "--start 'D4 F#4 A4:2 | B4 A4 F#4:2'",
        "--from mine.abc --tune 2 --redo 1-2 --restate --count 2",
        "--from mine.abc --vary 0.3",
        "--from mine.abc --tune 3 --keep A",
    ],
)
def test_a_steered_pieces_command_makes_it_again(run, folder, monkeypatch, arguments):
    monkeypatch.chdir(folder)
    out = run("generate", "--style", "reels.json", *shlex.split(arguments), "--json")[1]
    piece = json.loads(out)["pieces"][-1]
    [again] = json.loads(run(*shlex.split(piece["command"])[1:], "--json")[1])["pieces"]
    assert again["tune"] | {"title": ""} == piece["tune"] | {"title": ""}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--metre 7/8", "7/8"),
        ("--mode phrygian", "phrygian"),
        ("--key 'E phrygian'", "phrygian"),
        ("--key H", "not a key"),
        ("--tempo fast", "not a tempo"),
        ("--from mine.abc --tune 1 --redo 15-17", "no bar 17"),
        ("--from mine.abc --tune 1 --vary 3", "share to vary"),
        ("--redo 3", "--from"),
        ("--template mine.abc --metre 4/4", "form or a metre"),
        ("--chords 'G | X7'", "X7"),
        ("--surprise '9>=8,9<=4'", "conflict"),
        ("--surprise 'all>=30' --bars 2 --form A", "within the bounds"),
        ("--surprise '9>=8' --objective XE", "TY"),
        ("--start '4 2 3 1 5' --sound kazoo", "kazoo"),
    ],
)
def test_a_request_that_cannot_be_met_gets_one_message(run, folder, monkeypatch, arguments, cause):
    monkeypatch.chdir(folder)
    code, out, err = run("generate", "--style", "reels.json", *shlex.split(arguments))
    assert (code, out, err.count("Error:")) == (1, "", 1)
    assert cause in err


def test_only_generate_follows_steering(style, tune):
    with pytest.raises(bagana.InputError, match="Only generate takes vary"):
        bagana.sample(bagana.briefs(style=style, keep_from=tune, vary=0.3))


def test_a_tune_is_transposed_with_no_style_at_all(folder):
    result = bagana.score(folder / "opening.abc", key="A", chords="auto")
    assert [str(pitch) for pitch in result.piece.pitches[:3]] == ["E4", "A4", "C#5"]
    assert "No style was given" in str(result.notices[0])


def test_a_typed_opening_is_heard_in_the_styles_way(style):
    result = bagana.generate(style=style, start="D4:1/2 E4:1/2 F#4:1 A4:2", seed=1)
    assert str(result.piece.tune.key) == "D major"
    assert "likeliest in D major" in str(result.notices[0])


def test_in_another_mode_the_chords_are_that_modes_own(tmp_path):
    (tmp_path / "t.abc").write_text('X:1\nM:2/4\nL:1/4\nK:D\n"D"DF|"G"GB|"A7"Ac|"Bm"d=c|]')
    tune = bagana.score(tmp_path / "t.abc", key="A dorian").piece.tune
    assert [str(change.chord) for change in tune.chords] == ["Am", "D", "Em7", "F#dim"]
    assert [pitch.name for pitch in tune.pitches] == ["A", "C", "D", "F#", "E", "G", "A", "G"]


def test_a_typed_opening_is_in_the_metre_asked_for_or_else_the_styles(tmp_path):
    tunes = {"6/8": "DFA dAF|GBd gdB|AFD GEC|D3 D3|]", "3/4": "D2F2A2|d4A2|G2E2C2|D6|]"}
    book = [*tunes.items(), ("6/8", "FAd fdA|BGE D3|]")]
    texts = (f"X:1\nM:{metre}\nL:1/8\nK:D\n{notes}\n" for metre, notes in book)
    (tmp_path / "tunes.abc").write_text("\n".join(texts))
    asked = {"style": bagana.train(tmp_path / "tunes.abc"), "start": "D4:1/2 F#4:1/2 A4:1/2"}
    pieces = (bagana.generate(**asked, **more, seed=1).piece for more in ({}, {"metre": "3/4"}))
    assert [str(piece.tune.rhythm[0].metre) for piece in pieces] == ["6/8", "3/4"]
