"""The viewpoints that come from the form and the whole rhythm, and so look ahead."""

from functools import lru_cache

import numpy as np

from bagana.core.arrays import Ints
from bagana.core.form.form import Form
from bagana.core.music.rhythm import Rhythm, Timing
from bagana.models.viewpoints.timeline import Records

# Shorter than the tune's usual note, the same, up to twice as long, longer.
_LENGTH_EDGES = (0.9, 1.2, 2.5)
# The viewpoint `cadence`.
_LEADS_BACK, _ENDS_PART, _ENDS_TUNE = range(3)


@lru_cache(maxsize=8192)
def _span_and_place(timing: Timing) -> tuple[float, float]:
    span = float(timing.duration) + float(timing.rest_after)
    return span, float(timing.position) / float(timing.metre.bar)


def section_viewpoints(form: Form, rhythm: Rhythm) -> dict[str, Ints]:
    """Note lengths and positions in a section. Each ending continues the body's count."""
    span, in_bar = np.array(list(map(_span_and_place, rhythm))).T
    length = np.digitize(span / np.sort(span)[len(span) // 2], _LENGTH_EDGES)
    sizes, numbers, goes_on = np.array(
        [
            (len(block), number, len(section) > 1 and not number)
            for section in form.blocks
            for number, block in enumerate(section)
        ]
    ).T
    lasts = np.cumsum(sizes) - 1
    firsts = lasts + 1 - sizes
    block, note = np.repeat(np.arange(len(sizes)), sizes), np.arange(len(span))
    opens_bar = np.append(True, in_bar[1:] <= in_bar[:-1])
    opens_bar[firsts] = in_bar[firsts] == 0
    bar = np.cumsum(opens_bar)
    bars_before: Ints = (bar - opens_bar)[firsts]
    body, closing = np.arange(len(sizes)) - numbers, np.arange(len(sizes)) + goes_on
    bars_in_body = (numbers > 0) * (bar[lasts] - bars_before)[body]
    return {
        "length": length,
        "length before": np.append(3, length[:-1]),
        "length after": np.append(length[1:], 3),
        "quarter of tune": 4 * note // len(note),
        "bar of phrase": (bar - (bars_before - bars_in_body)[block] - 1) % 4,
        "notes from start": np.minimum(note - firsts[body][block], 3),
        "notes to end": np.minimum(lasts[closing][block] - note, 4),
        "bars to end": np.minimum(bar[lasts[closing]][block] - bar, 2),
    }


def part_number(place: int, count: int) -> int:
    """The viewpoint `part`: the first, the second or a later one, and whether it is the last."""
    return 2 * min(place, 2) + (place == count - 1)


def closing_notes(form: Form) -> Ints:
    """For each written note, the last note of its part, or of the ending that it leads to."""
    stops = {part.notes.stop for part in form.parts}
    stops |= {ending.stop for _, *endings in form.blocks for ending in endings}
    lasts = np.array(sorted(stops | {form.written_count})) - 1
    return np.repeat(lasts, np.diff(lasts, prepend=-1))


def parts_and_bars(form: Form, moments: Records) -> tuple[Ints, Ints]:
    """Each note's viewpoint `part`, and its bar in that part: from 0, or less in a pickup."""
    part, bar = np.zeros((2, len(moments)), np.int64)
    for place, each in enumerate(form.parts):
        notes = slice(each.notes.start, each.notes.stop)
        part[notes] = part_number(place, len(form.parts))
        bar[notes] = moments["number"][notes] - moments["number"][each.downbeat]
    return part, bar


def closing_uses(form: Form) -> Ints:
    """For each written note, the use of the same free note that is nearest to a cadence."""
    free, shift = np.array(form.sources).T
    last = closing_notes(form)
    order = np.lexsort((last != form.played[-1], last - np.arange(len(last)), shift != 0, free))
    nearest: Ints = order[free[order].searchsorted(free)]
    return nearest


def _closes(moments: Records) -> Ints:
    """Whether a note is the last of its beat (1), its half bar (2) or its bar (3)."""
    place, bar = moments["place"], moments["bar"]
    following = place + np.append(moments["gap"][1:], bar[-1])
    ends = [following >= bar, 2 * following // bar > 2 * place // bar]
    return np.select([*ends, following // moments["pulse"] > place // moments["pulse"]], [3, 2, 1])


def part_viewpoints(form: Form, moments: Records) -> dict[str, Ints]:
    """Each note's position in its part, and its distance to the cadence."""
    part, bar = parts_and_bars(form, moments)
    last, nearest = closing_notes(form), closing_uses(form)
    kinds = np.full(len(moments), _ENDS_PART)
    kinds[[ending[-1] for _, *endings in form.blocks for ending in endings[:-1]]] = _LEADS_BACK
    kinds[form.played[-1]] = _ENDS_TUNE
    beats = (moments["onset"] + moments["duration"] - 1)[last] - moments["onset"]
    beats, notes_left = beats.clip(0) // moments["pulse"], last - np.arange(len(last))
    return {
        "part": part,
        "bar of part": np.where(bar < 0, 8, bar % 8),
        "cadence": kinds[last][nearest],
        "notes to cadence": np.minimum(notes_left[nearest], 5),
        "beats to cadence": np.minimum(beats[nearest], 8),
        "closes": _closes(moments),
    }
