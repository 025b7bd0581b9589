"""The listener of `predict` hears keys, upbeats and closes from the notes so far alone."""

from pathlib import Path

import mido
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bagana
from tests.strategies import seeded

FIGURES = ("information", "entropy", "rhythm_information", "rhythm_entropy")
BELIEFS = ("heard_key", "key_probability")
# MIDI numbers, with lengths in eighth notes.
NOTES = st.lists(st.tuples(st.integers(60, 71), st.sampled_from([1, 2, 2, 4])), min_size=1)
LETTERS = ["=C", "^C", "=D", "_E", "=E", "=F", "^F", "=G", "^G", "=A", "_B", "=B"]


@pytest.fixture(scope="module")
def songs():
    return bagana.train(bagana.read("music21:essenFolksong/kinder0.abc").tunes[:80]).style


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stimuli")


def abc(folder, body, key="none"):
    (path := folder / "stimulus.abc").write_text(
        f"X:1\nT:Stimulus\nM:4/4\nL:1/8\nK:{key}\n{body}\n"
    )
    return path


def midi(folder, notes):
    """As a sequencer writes it: with no key, and its first note at the very start."""
    track = mido.MidiTrack([mido.MetaMessage("time_signature")])
    for pitch, eighths in notes:
        track.append(mido.Message("note_on", note=pitch, velocity=80))
        track.append(mido.Message("note_off", note=pitch, time=240 * eighths))
    mido.MidiFile(tracks=[track]).save(path := folder / "stimulus.mid")
    return path


def eighths(folder, notes):
    """The same pitches in even notes, since ABC needs its bar lines."""
    names = [LETTERS[pitch - 60] for pitch, _ in notes]
    return abc(folder, "|".join("".join(names[i : i + 8]) for i in range(0, len(names), 8)))


@settings(seeded, max_examples=40)
@pytest.mark.parametrize("written", [midi, eighths])
@given(opening=NOTES, one=NOTES, other=NOTES)
def test_no_later_note_changes_an_earlier_figure(songs, folder, written, opening, one, other):
    first, second = (
        bagana.predict(written(folder, opening + rest), style=songs).table()
        for rest in (one, other)
    )
    for column in (*FIGURES, *BELIEFS):
        assert first[column][: len(opening)] == pytest.approx(second[column][: len(opening)])


def test_the_belief_follows_the_music_into_another_key(songs, folder):
    in_c, in_e = "C2E2G2E2|F2D2C4|" * 2, "E2^G2B2^G2|A2^F2E4|^D2^F2B2A2|^G2^F2E4|" * 3
    [heard] = bagana.predict(abc(folder, in_c + in_e), style=songs).tunes
    assert [str(heard.keys.likeliest[note]) for note in (13, -1)] == ["C major", "E major"]
    assert heard.keys.probability[0] < 0.5 < heard.keys.probability[13]
    assert heard.key_distribution().chances.sum(axis=1) == pytest.approx(1)


def test_a_stated_key_is_used_as_stated(songs, folder):
    tune = "C2E2G2E2|F2D2C4|"
    [wrong], [right] = (
        bagana.predict(abc(folder, tune, key), style=songs).tunes for key in ("Am", "Cmaj")
    )
    assert set(map(str, wrong.keys.likeliest)) == {"A minor"}
    assert wrong.keys.probability.tolist() == [1] * 7
    assert wrong.bits > right.bits


def test_a_close_is_expected_at_the_end_of_a_phrase_and_not_at_its_start(songs, folder):
    def chance_of_tonic(body):
        [heard] = bagana.predict(abc(folder, body, "Cmaj"), style=songs).tunes
        return heard.pitch_distribution().chances[-1, 60]

    # In the second, a long note has just ended a phrase.
    late, early = "E2F2G2A2|G2F2E2D2|C2", "EFGAG4|G2F2E2D2|C2"
    assert chance_of_tonic(late) > 2 * chance_of_tonic(early)


def test_the_command_and_the_page_say_which_key_is_heard(songs, folder, run, open_page):
    bagana.write(songs, "songs.json")
    path = abc(folder, "D2^F2A2^F2|G2E2D4|")
    status, out, err = run("predict", str(path), "--style", "songs.json", "-o", "page.html")
    assert not status
    assert "Key heard" in out
    assert "states no key" in err
    page = open_page(Path("page.html").read_text(encoding="utf-8"))
    page.locator(".score [role=img]").press("End")
    assert "Key heard so far: D major" in page.locator(".said").inner_text()
