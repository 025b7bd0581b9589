"""A staff's key, judged by the notes under its first signature and by how its parts close."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress
from operator import itemgetter

from bagana.core.music.pitch import Key
from bagana.core.tunes.marks import KeyChange
from bagana.formats.staff import Mark, Sign, Staff, TickTiming, Tone, timing_starts
from bagana.formats.staff.key_finding import Strain, find_key
from bagana.formats.staff.order import PlacedMarks

_first = itemgetter(0)
_PART_ENDS = (Sign.OPEN, Sign.CLOSE, Sign.DOUBLE_BAR, Sign.PART, Sign.FINE, Sign.ENDING_STOP)
# A shorter passage is a pickup or an ending, and belongs to the part beside it.
_FEWEST_NOTES = 8
# Where a file marks no parts, the first is taken to be this long. That overrules a program's name
# for a signature only in a long tune: many short songs in minor pause in the relative major there.
FIRST_PART_BARS, LONG_TUNE_BARS = 8, 24


def closed(tones: Sequence[Tone], lengths: Sequence[int], last_bar: int) -> Strain:
    """A part up to its closing note, which leaves out short notes that lead into the next part.

    `last_bar` is the first note of its last bar.
    """
    longest = max(lengths[last_bar:])
    stop = 1 + max(n for n in range(last_bar, len(lengths)) if 2 * lengths[n] > longest)
    return Strain(tones[:stop], lengths[:stop])


def strains(
    tones: Sequence[Tone], timings: Sequence[TickTiming], marks: PlacedMarks, is_tonic_meant: bool
) -> Iterator[Strain]:
    """Each part but the last, whose close is the tune's own."""
    ends = {
        at for at, mark in marks if mark.sign in _PART_ENDS and _FEWEST_NOTES <= at < len(tones)
    }
    downbeats = [note for note, timing in enumerate(timings) if not timing[1]]
    if not ends and (is_tonic_meant or len(downbeats) >= LONG_TUNE_BARS):
        ends = set(downbeats[FIRST_PART_BARS : FIRST_PART_BARS + 1])
    start = 0
    for stop in sorted(ends):
        if stop - start >= _FEWEST_NOTES:
            last_bar = max((note for note in downbeats if start <= note < stop), default=start)
            lengths = list(map(_first, timings[start:stop]))
            yield closed(tones[start:stop], lengths, last_bar - start)
            start = stop


def _in_first_key(staff: Staff, timings: Sequence[TickTiming]) -> list[bool] | None:
    """Whether each note is under the first signature, if there is a later one."""
    keys = {time: sign.key for time, sign in staff.note_marks if isinstance(sign, KeyChange)}
    if not keys:
        return None
    times = sorted(keys)
    is_first = [True, *(str(keys[time]) == str(staff.key) for time in times)]
    found = [is_first[bisect_right(times, start)] for start in timing_starts(timings)[:-1]]
    return found if any(found) else None


def key_of(
    staff: Staff, tones: Sequence[Tone], timings: Sequence[TickTiming], marks: PlacedMarks
) -> tuple[Key, str]:
    """The key, and a message if it is a guess. The key in a file that we wrote is trusted."""
    if staff.key and (staff.record or staff.key_doubt):
        return staff.key, staff.key_doubt
    if is_own := _in_first_key(staff, timings):
        marks = [(sum(is_own[:at]), mark) for at, mark in marks]
        tones, timings = list(compress(tones, is_own)), list(compress(timings, is_own))
    # A tune that goes back ends at its Fine, and not with its last written note.
    signs = {mark.sign: at for at, mark in marks}
    if (fine := signs.get(Sign.FINE)) and (Sign.DA_CAPO in signs or Sign.DAL_SEGNO in signs):
        marks = [*marks, (len(tones), Mark(Sign.DOUBLE_BAR))]
        tones, timings = [*tones, *tones[:fine]], [*timings, *timings[:fine]]
    parts = strains(tones, timings, marks, staff.fifths is None)
    lengths = list(map(_first, timings))
    return find_key(tones, lengths, staff.key, staff.fifths, staff.is_mode_stated, parts)
