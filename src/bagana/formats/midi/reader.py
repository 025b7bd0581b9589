"""MIDI files: the melody's part, with its keys, tempos, bars, words and credits."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean

from attrs import evolve

from bagana.core import limits
from bagana.core.errors import InputError
from bagana.core.music.rhythm import Metre
from bagana.core.tunes.marks import KeyChange, MarkSign, TempoChange, is_tempo
from bagana.formats.audio.performance import CHORD_PART
from bagana.formats.midi.bars import in_bars, metres_of, upbeat, written_lengths
from bagana.formats.midi.changes import placed, tempo_map
from bagana.formats.midi.credits import credits_of
from bagana.formats.midi.file import Meta, MidiFile, midi_file
from bagana.formats.midi.grid import Alignment, is_plain, on_grid
from bagana.formats.midi.intonation import Intonation, intonation_of
from bagana.formats.midi.keys import keys_of, spelled_in
from bagana.formats.midi.parts import MidiPart, parts_of
from bagana.formats.midi.words import Lyric, lyrics_of, match_syllables, texts
from bagana.formats.record.line import PREFIX, recorded_playing
from bagana.formats.staff import QUARTER, ReaderOptions, Staff, UnreadTune, quarters, ticks
from bagana.formats.staff.left_out import counted, other_parts
from bagana.formats.staff.parts import Candidate, PartChoice, choose_part

_USUAL_TEMPO = 120
_BAR = 4 * QUARTER


def _left_out(file: MidiFile, part: MidiPart, sliding: int, is_smoothed: bool) -> Iterator[str]:
    counts = {
        "{} note{} under the top line": part.hidden,
        "the slides and vibrato of {} note{}": sliding,
        "{} marker{}": len(file.events(Meta.MARKER)),
    }
    yield from counted(Counter(counts))
    velocities = file.tracks[part.track].velocities
    if len(set().union(*(velocities[c] for c in {note.channel for note in part.line}))) > 1:
        yield "how loudly each note is played"
    if is_smoothed:
        yield "small or brief changes of tempo"


def _words(
    parts: Sequence[MidiPart], lyrics: dict[int, list[Lyric]]
) -> list[list[tuple[int, Lyric]]]:
    """Each part's syllables. A track's words go to the part whose onsets they match best."""
    words: list[list[tuple[int, Lyric]]] = [[] for _ in parts]
    limits.VOICES.check(len(lyrics))
    starts = [[note.start for note in part.line] for part in parts if lyrics]
    for track, syllables in lyrics.items():
        own = [i for i, part in enumerate(parts) if part.track == track] or range(len(parts))
        matches = {i: match_syllables(syllables, starts[i]) for i in own}
        fits = {i: len(dict(found)) ** 3 / len(starts[i]) for i, found in matches.items()}
        singer = max(own, key=fits.__getitem__)
        words[singer] = max(words[singer], matches[singer], key=len)
    return words


def _candidate(part: MidiPart, syllables: int) -> Candidate:
    starts, stops, midi, *_ = zip(*part.line, strict=True)
    bars = len({start // _BAR for start in starts})
    mean_pitch = fmean(midi, [stop - start + 1 for start, stop in zip(starts, stops, strict=True)])
    return Candidate(part.name, len(part.line), bars, mean_pitch, syllables, part.chorded)


def _verses(words: Sequence[tuple[int, Lyric]], starts: Sequence[int]) -> list[dict[int, str]]:
    verses: dict[int, dict[int, str]] = defaultdict(dict)
    for place, (note, syllable) in enumerate(words):
        # Adding a tick for each syllable keeps several on one note distinct and in order.
        verses[syllable.verse][starts[note] - starts[0] + place] = syllable.text
    return list(verses.values())


def _title(file: MidiFile) -> str:
    """The karaoke title, or else the name of the first track."""
    karaoke = [text[2:] for _, text in file.events(Meta.TEXT) if text.startswith(b"@T")]
    names = [name for _, name in file.tracks[0].meta.get(Meta.TRACK_NAME, [])]
    return "".join(texts(karaoke[:1])).strip() or "".join(texts(names[:1])).strip()


def _melody(
    file: MidiFile, wanted: str | int | None, has_record: bool
) -> tuple[MidiPart, list[tuple[int, Lyric]], PartChoice]:
    """The melody's part, its syllables, and how it was chosen."""
    parts = parts_of(file)
    if has_record and wanted is None:
        parts = [part for part in parts if not part.track or part.name != CHORD_PART]
    if not parts:
        raise InputError("There are no notes, apart from any drums.")
    limits.VOICES.check(len(parts))
    words = _words(parts, lyrics_of(file))
    choice = choose_part(list(map(_candidate, parts, map(len, words))), wanted)
    return parts[choice.place], words[choice.place], choice


def _accompaniment(file: MidiFile) -> list[frozenset[int]]:
    """The pitch classes of each chord that our chord track strikes."""
    struck: dict[int, set[int]] = defaultdict(set)
    for track in file.tracks[1:]:
        if any(name == CHORD_PART.encode() for _, name in track.meta.get(Meta.TRACK_NAME, [])):
            for (_, midi), presses in track.presses.items():
                for tick in presses:
                    struck[tick].add(midi % 12)
    return [frozenset(struck[tick]) for tick in sorted(struck)]


def _staff(data: bytes, options: ReaderOptions) -> Staff:
    file = midi_file(data)
    records = [text for _, text in file.events(Meta.TEXT) if text.startswith(PREFIX.encode())]
    record = "".join(texts(records[:1]))
    has_voices, is_tuned = recorded_playing(record)
    wanted = 1 if has_voices and options.part is None else options.part
    part, words, choice = _melody(file, wanted, bool(records))
    line, metres = part.line, metres_of(file)
    limits.WRITTEN_NOTES.check(len(line))
    limits.PLAYED_BARS.check(line[-1].stop / _BAR)
    metre = next(iter(metres.values()), None)
    bar = ticks(metre.bar) if metre else _BAR
    pressed = Intonation([note.midi for note in line])
    midi, sliding, tuning_guesses = pressed if is_tuned else intonation_of(file, part)
    # Trust the timing of a file that we wrote, unless someone has since recorded over it.
    is_ours = bool(records) and 2 * sum(is_plain(n.stop - n.start) for n in line) >= len(line)
    starts, span = [note.start for note in line], (line[0].start, line[-1].stop)
    tempos, is_smoothed = tempo_map(file, *span, bar, is_ours)
    tempo = tempos[0][1] if tempos else _USUAL_TEMPO
    onsets = Alignment(starts, True) if is_ours else on_grid(starts, bar, tempo)
    if onsets.beat != 1:
        metres = {0: metre} if metre else {}
    starts, lengths = onsets.starts, written_lengths(line, onsets, is_ours)
    guesses = [*choice.guesses, *tuning_guesses, onsets.doubt]
    if part.hidden:
        guesses.append(f"Notes under the top line are left out: {part.hidden}.")
    is_unbarred = list(metres) == [0] and not records and not starts[0]
    if is_unbarred and (lead := upbeat(starts, bar)):
        starts = [start + bar - lead for start in starts]
        guesses.append(f"Took an upbeat, which the file lacks. In quarter notes: {quarters(lead)}.")
    if not metres:
        guesses.append("No metre is given; read in 4/4.")
    keys, doubt, stated = keys_of(file, part, midi, starts, lengths, options.key, bar)
    timed = placed(tempos or [(span[0], _USUAL_TEMPO)], line, starts)
    paces = {time: round(pace / onsets.beat, 2) for time, pace in timed.items()}
    marks: list[tuple[int, MarkSign]] = [(time, KeyChange(key)) for time, key in keys.items()]
    marks += ((time, TempoChange(pace)) for time, pace in paces.items() if is_tempo(pace))
    credits, further_verses = credits_of(file, title := _title(file))
    return Staff(
        in_bars(spelled_in(keys, midi, starts), starts, lengths, {0: metre or Metre()} | metres),
        title,
        keys[starts[0]],
        key_doubt=doubt,
        stated=evolve(stated, upbeat=not is_unbarred),
        tempo=paces[starts[0]] if tempos or onsets.beat != 1 else None,
        verses=_verses(words, starts),
        note_marks=[(time - starts[0], sign) for time, sign in marks if time > starts[0]],
        credits=credits,
        further_verses=further_verses,
        left_out=[*other_parts(choice.parts), *_left_out(file, part, sliding, is_smoothed)],
        parts=choice.parts,
        record=record,
        accompaniment=_accompaniment(file) if records else (),
        guesses=list(filter(None, guesses)),
    )


def entries(data: bytes, options: ReaderOptions) -> Iterator[UnreadTune]:
    """The one tune of a file."""
    yield UnreadTune("", partial(_staff, data, options))
