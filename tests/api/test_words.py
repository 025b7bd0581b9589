"""A melody for some words. The styles here are learned from synthetic songs."""

import re
import shlex
from itertools import pairwise
from statistics import fmean, median

import mido
import pytest
from attrs import evolve
from music21 import converter, meter

import bagana
from bagana import Degree, InputError
from bagana.core.song.singing import phrase_notes, phrases_of
from tests.verses import AMHARIC, FIRST, IRREGULAR, REFRAIN, SECOND, STRESSED, song


@pytest.fixture(scope="module")
def style():
    return bagana.train([song(seed, 0.15) for seed in range(30)]).style


@pytest.fixture(scope="module")
def wordless():
    return bagana.train([song(seed) for seed in range(30)]).style


def settings(words, style=None, count=4, **options):
    result = bagana.generate(style=style, words=words, count=count, seed=1, **options)
    return [piece.tune for piece in result.pieces]


def sung(tune, row=0):
    return "".join(t[:-1] if t.endswith("-") else f"{t} " for t in tune.words[row] if t).split()


def stresses_right(tune, row=0, stressed=STRESSED):
    """For each longer word, whether music21 has its stress on a stronger beat than beside it."""
    word = []
    for text, timing in zip(tune.words[row], tune.rhythm, strict=True):
        signature = meter.TimeSignature(str(timing.metre))
        word += [
            (text, signature.getAccentWeight(timing.position, forcePositionMatch=True))
        ] * bool(text)
        if text and not text.endswith("-"):
            texts, beats = zip(*word, strict=True)
            if (at := stressed.get(re.sub(r"\W", "", "".join(texts)).lower())) is not None:
                yield all(beats[at] > beats[i] for i in (at - 1, at + 1) if 0 <= i < len(beats))
            word = []


def held_share(tunes):
    return fmean(not text for tune in tunes for text in tune.words[0])


@pytest.mark.parametrize("words", [FIRST, IRREGULAR], ids=["common", "irregular"])
@pytest.mark.parametrize("kind", ["words", "wordless", "shared", "3/4", "6/8", "built in"])
def test_every_syllable_is_set_in_order_with_its_stress(words, kind, style, wordless):
    own = {"words": style, "wordless": wordless, "shared": style.shareable()}.get(kind)
    tunes = settings(words, own, metre=kind if "/" in kind else None)
    assert all(sung(tune) == words.split() for tune in tunes) and len(tunes) == 4
    assert fmean(right for tune in tunes for right in stresses_right(tune)) > 0.95


def test_each_line_is_a_phrase_that_ends_on_a_longer_note(style):
    for tune in settings(FIRST, style):
        spans = [timing.duration + timing.rest_after for timing in tune.rhythm]
        assert [tune.words[0][note] for note in phrases_of(tune)] == ["The", "The", "And", "A-"]
        assert all(spans[notes[-1]] > median(spans) for notes in phrase_notes(tune))


def test_each_line_closes_as_that_phrase_does_in_the_style_however_many_bars_it_has():
    def closing_on(tune, steps):
        closes = dict(zip((notes[-1] for notes in phrase_notes(tune)), steps, strict=True))
        notes = (Degree(closes.get(i, note.step)) for i, note in enumerate(tune.notes))
        return evolve(tune, notes=tuple(notes))

    style = bagana.train([closing_on(song(seed, 0.1), (5, 1, 3, 0)) for seed in range(60)]).style
    tunes = settings(FIRST, style, 60, bars=3)
    closes = [[tune.notes[notes[-1]].step for notes in phrase_notes(tune)] for tune in tunes]
    assert fmean((own[0] == 5) + (own[2] == 3) for own in closes) / 2 > 0.6


def test_a_run_moves_to_another_note_in_a_style_that_repeats_its_notes():
    def doubled(tune):
        return evolve(tune, notes=tuple(tune.notes[i // 3 * 3] for i in range(len(tune.notes))))

    style = bagana.train([doubled(song(seed)) for seed in range(30)]).style
    tunes = settings(IRREGULAR, style, 40)
    held = [(t.notes[i - 1], t.notes[i]) for t in tunes for i, s in enumerate(t.words[0]) if not s]
    assert len(held) > 20 and fmean(one == other for one, other in held) < 0.15


def test_runs_are_about_as_common_as_in_the_style():
    for runs in (0.0, 0.5):
        corpus = [song(seed, runs) for seed in range(30)]
        tunes = settings(FIRST, bagana.train(corpus).style, 12)
        assert held_share(tunes) == pytest.approx(held_share(corpus), abs=0.08)


def test_lines_answer_as_their_words_or_the_form_say(style):
    def lines(tune):
        return [tune.notes[notes.start : notes.stop] for notes in phrase_notes(tune)]

    first, second, third, last = FIRST.splitlines()
    for words, form in ((f"{first}\n{second}\n{first}\n{last}", None), (FIRST, "ABAC")):
        answers = [
            own[0][1:-1] == own[2][1:-1]
            for own in map(lines, settings(words, style, 12, form=form))
        ]
        assert fmean(answers) > 0.7
    assert (
        fmean(
            own[0][1:-1] == own[2][1:-1]
            for own in map(lines, settings(FIRST, style, 12, form="ABCD"))
        )
        < 0.2
    )
    with pytest.raises(InputError, match="letter for each line"):
        settings(third, style, form="AB")


def test_verses_and_a_refrain_share_the_tune_and_one_that_does_not_fit_is_named(style):
    long = SECOND.replace("lamps", "lanterns of the harbour")
    text = f"{FIRST}\n\nRefrain:\n{REFRAIN}\n\n{long}\n\n{SECOND}"
    result = bagana.generate(style=style, words=text, seed=1)
    tune = result.piece.tune
    assert (sung(tune), sung(tune, 1)) == (f"{FIRST} {REFRAIN}".split(), SECOND.split())
    assert all(stresses_right(tune, 1)) and [part.letter for part in tune.form.parts] == ["A", "B"]
    assert re.search(r"verse 2 .* line 2, .The lanterns", " ".join(map(str, result.notices)))
    assert "\n".join(tune.further_verses) == f"2. {long}"


def test_other_requests_hold_too(style):
    wanted = {"key": "D", "lowest": "D4", "highest": "B4", "max_leap": 4, "last": "F#4", "bars": 4}
    for tune in settings(FIRST, style, chords="D | G | A | D", **wanted):
        midi = [pitch.midi for pitch in tune.pitches]
        assert (str(tune.key), midi[-1], str(tune.chords[-1].chord)) == ("D major", 66, "D")
        assert (
            min(midi) >= 62 and max(midi) <= 71 and all(abs(a - b) <= 4 for a, b in pairwise(midi))
        )
        assert sung(tune) == FIRST.split()


def test_amharic_is_set_for_the_fingers():
    for tune in settings(AMHARIC):
        assert sung(tune) == AMHARIC.split() and set(tune.notes) <= {1, 2, 3, 4, 5}


@pytest.mark.parametrize("asked", [{"redo": "2-5"}, {"redo": "lines 2-3"}, {"vary": 0.5}], ids=str)
def test_reworking_keeps_the_words_set_well(asked, style):
    [old] = settings(f"{FIRST}\n\n{SECOND}", style, 1)
    tunes = settings(None, style, 12, keep_from=old, **asked)
    for tune in tunes:
        assert (sung(tune), sung(tune, 1)) == (FIRST.split(), SECOND.split())
        assert all(stresses_right(tune)) and all(stresses_right(tune, 1))
        assert [tune.words[0][note] for note in phrases_of(tune)] == ["The", "The", "And", "A-"]
    assert any(tune.rhythm != old.rhythm for tune in tunes) == ("redo" in asked)


def test_one_line_is_redone_with_corrected_words_and_the_others_stay(style):
    [old] = settings(FIRST, style, 1)
    first, _, third, _ = phrase_notes(old)
    for tune in settings("The ri-*ver is running below;", style, keep_from=old, redo="line 2"):
        assert sung(tune) == FIRST.replace("runs", "is running").split()
        assert all(stresses_right(tune, stressed={"river": 1, "running": 0, "below": 1}))
        assert tune.notes[: first.stop] == old.notes[: first.stop]
        assert tune.notes[third.start - len(old.notes) :] == old.notes[third.start :]
    with pytest.raises(InputError, match="lines 1 to 4"):
        settings(None, style, keep_from=old, redo="line 5")
    with pytest.raises(InputError, match="one verse"):
        settings("The river flows // The candles glow", style, keep_from=old, redo="line 2")


def test_new_words_go_under_a_tune_as_it_is_or_under_its_rhythm(style):
    [old] = settings(FIRST, style, 1)
    bare = evolve(old, words=(), marks=(), title="Mine", remarks=())
    same = bagana.generate(words=SECOND, keep_from=bare).piece.tune
    assert (same.pitches, same.rhythm, same.title, same.remarks) == (
        old.pitches,
        old.rhythm,
        "Mine",
        (),
    )
    [other] = settings(SECOND, style, 1, template=old)
    assert other.rhythm == old.rhythm and other.notes != old.notes
    for tune in (same, other):
        assert sung(tune) == SECOND.split() and all(stresses_right(tune))
    with pytest.raises(InputError, match="notes run out in line"):
        bagana.generate(words=f"{FIRST}\n{SECOND}", keep_from=old)
    with pytest.raises(InputError, match="one way to put the words"):
        bagana.generate(words=SECOND, keep_from=bare, count=2)


def test_a_repeat_takes_the_next_lines(tmp_path):
    abc = "X:1\nT:Ours\nM:4/4\nL:1/4\nK:G\n|:D|GABc|BAG D|GABA|G3:|\n"
    (file := tmp_path / "tune.abc").write_text(abc)
    tune = bagana.generate(words=FIRST, keep_from=file).piece.tune
    assert sung(tune, 0) + sung(tune, 1) == FIRST.split() and len(sung(tune, 0)) == 10


def test_files_have_the_hyphens_and_the_extenders(tmp_path):
    [tune] = settings(FIRST, bagana.train([song(seed, 0.5) for seed in range(12)]).style, 1)
    paths = [tmp_path / f"song.{ending}" for ending in ("musicxml", "abc", "mid", "svg")]
    xml, abc, midi, svg = (bagana.write(tune, path)[0] for path in paths)
    lyrics = [note.lyrics[0] for note in converter.parse(xml).flatten().notes if note.lyrics]
    joined = "".join(n.text + " " * (n.syllabic in ("single", "end")) for n in lyrics if n.text)
    events = [m.text for track in mido.MidiFile(midi).tracks for m in track if m.type == "lyrics"]
    assert joined.split() == "".join(events).replace("-", "").split() == FIRST.split()
    assert "<extend" in xml.read_text() and re.search(r"(?m)^w:.* _", abc.read_text())
    assert bagana.read(abc).tunes[0].words == tune.words and ">breaks<" in svg.read_text()


def test_the_command_shows_the_division_and_makes_the_same_song_again(run):
    _, out, _ = run("generate", "--words", f"{FIRST}\n\n{SECOND}", "-o", "one.abc")
    assert "The *morn-ing breaks a-*bove the hill," in out
    run(
        *shlex.split(out.partition("To make it again: bagana ")[2].splitlines()[0]), "-o", "two.abc"
    )
    one, two = bagana.read("one.abc", "two.abc").tunes
    assert (one.notes, one.rhythm, one.words) == (two.notes, two.rhythm, two.words)


def test_a_saved_style_sets_words_as_it_did(style, tmp_path):
    bagana.write(style, tmp_path / "style.json")
    saved, own = (settings(FIRST, each, 2) for each in (tmp_path / "style.json", style))
    assert [(t.notes, t.rhythm, t.words) for t in saved] == [
        (t.notes, t.rhythm, t.words) for t in own
    ]
