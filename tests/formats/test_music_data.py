import pytest

import bagana


def test_too_many_numbers_are_refused_unread():
    with pytest.raises(bagana.LimitError, match="written notes"):
        bagana.read([60] * 50_001)


def test_a_stream_that_is_too_long_is_refused_before_music21_bars_it():
    music21 = pytest.importorskip("music21")
    stream = music21.stream.Stream()
    stream.insert(10**9, music21.note.Note("C4"))
    with pytest.raises(bagana.LimitError, match="music21 score"):
        bagana.read(stream)
