"""For each limit that the editor meets, the gestures that have so much of what it limits."""

from bagana.core import limits
from verification.speed.limit_cases import INSTRUMENT, padded, scala, tunebook, verse, written


def upload_bytes(tab, size):
    yield tab.send("#open-files", written("s.musicxml", padded(size)))


def upload_files(tab, count):
    files = [tunebook(128, name=f"{number}.abc", seed=number) for number in range(count)]
    yield tab.send("#learn-files", *files)


def book(tab, tunes):
    yield tab.send("#open-files", tunebook(128 * tunes))
    yield tab.click("#learn-here")


def whole_set(tab, tunes):
    tab.send("#open-files", tunebook(96 * tunes, 96))
    yield tab.click("#keep-all")
    yield tab.download("set", ".html")


def sound(tab, seconds):
    """Four notes take a second."""
    tab.send("#open-files", tunebook(4 * seconds, 240))
    tab.click("#keep-all")
    yield tab.download("set", ".wav")


def long_tune(tab, notes):
    yield tab.send("#open-files", tunebook(notes, notes))
    for _ in range(20):
        yield tab.press("ArrowRight", "ArrowUp")


def learning(tab, notes):
    yield tab.send("#learn-files", tunebook(notes, 400))


def settings(tab, size):
    tab.send("#open-files", tunebook(128))
    yield tab.send("#scala-file", written("t.scl", scala(10_000).ljust(size)))
    yield tab.send("#instrument-file", written("i.toml", INSTRUMENT.ljust(size)))


def words(tab, lines):
    tab.send("#open-files", tunebook(1024, 1024))
    tab.page.click("#words summary")
    tab.page.fill("#whole-text", verse(lines))
    yield tab.click("#set-words")


CASES = {
    limits.UPLOAD_BYTES: upload_bytes,
    limits.UPLOAD_FILES: upload_files,
    limits.EDITOR_BOOK: book,
    limits.EDITOR_TUNES: whole_set,
    limits.EDITOR_SOUND: sound,
    limits.ENGRAVED_NOTES: long_tune,
    limits.EDITOR_CORPUS: learning,
    limits.SETTING_BYTES: settings,
    limits.VERSE_LINES: words,
}
