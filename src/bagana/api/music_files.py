"""Which writer serves which ending, and how several tunes become files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from bagana.core import limits
from bagana.core.music.template import Template
from bagana.core.music.tune import Tune

ONE_TUNE_ENDINGS = (".mid", ".midi", ".musicxml", ".xml", ".svg", ".wav")
MUSIC_ENDINGS = (*ONE_TUNE_ENDINGS, ".abc")


def file_names(path: Path, tunes: int) -> list[Path]:
    """The files that a path stands for: numbered ones, if its format holds only one tune."""
    if tunes == 1 or path.suffix.lower() not in (*ONE_TUNE_ENDINGS, ".toml"):
        return [path]
    return [path.with_stem(f"{path.stem}-{n:0{len(str(tunes))}}") for n in range(1, tunes + 1)]


def check_room(path: Path, templates: Sequence[Template], count: int) -> None:
    """Refuse, before they are composed, pieces that are sure to be too long for a format."""
    match path.suffix.lower():
        case ".html" | ".htm":
            limits.PAGE_NOTES.check(count * sum(len(t.rhythm) for t in templates), str(path))
        case ".svg":
            limits.ENGRAVED_NOTES.check(max(len(t.rhythm) for t in templates), str(path))
        case ".wav":
            for template in templates:
                lengths = [float(timing.duration) for timing in template.rhythm]
                quarters = sum(lengths[note] for note in template.form.played)
                limits.WAV_SECONDS.check(60 * quarters / template.tempo, str(path))


def music_files(tunes: Sequence[Tune], path: Path) -> Iterator[tuple[Path, bytes]]:
    """The tunes in the format that the path's ending names."""
    ending = path.suffix.lower()
    if ending == ".abc":
        from bagana.formats.writers.abc_writer import abc_text

        yield path, abc_text(tunes).encode()
    else:
        for name, tune in zip(file_names(path, len(tunes)), tunes, strict=True):
            yield name, _one_tune(tune, ending)


def _one_tune(tune: Tune, ending: str) -> bytes:
    match ending:
        case ".mid" | ".midi":
            from bagana.formats.writers.midi_writer import midi_bytes

            return midi_bytes(tune)
        case ".svg":
            from bagana.formats.writers.svg_writer import svg_text

            return svg_text(tune).encode()
        case ".wav":
            from bagana.formats.writers.wav_writer import wav_bytes

            return wav_bytes(tune)
        case _:
            from bagana.formats.writers.musicxml_writer import musicxml_text

            return musicxml_text(tune).encode()
