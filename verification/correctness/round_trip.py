"""Write real tunes in every format, read them back, and count the tunes that are the same.

    python -m verification.correctness.round_trip [TUNES_PER_COLLECTION]

The tunes are music21's `ryansMammoth` and `essenFolksong`, each with the form and the chords that
bagana finds in it. Each is engraved too.
"""

import random
import sys
import tempfile
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from attrs import evolve

import bagana
from bagana.core.tunes.annotations import Credit
from bagana.core.tunes.marks import GraceNotes, without
from bagana.core.tunes.to_template import template_of
from bagana.core.tunes.tune import Tune
from bagana.formats.safe_text import one_line
from bagana.formats.svg.writer import svg_text
from bagana.models.harmony.finding import find_chords

ASPECTS = ("title", "key", "notes", "rhythm", "form", "chords", "words", "marks", "credits")


def analysed(tune: Tune) -> Tune:
    template = template_of(tune)
    tune = evolve(tune, form=template.form, notes=template.melody, rhythm=template.rhythm)
    # No writer passes on control characters, which a few of Essen's texts hold, or double spaces.
    credits = tuple(Credit(kind, " ".join(one_line(text).split())) for kind, text in tune.credits)
    return evolve(tune, title=one_line(tune.title), chords=find_chords(tune), credits=credits)


def without_notes_in_marks(tune: Tune) -> Tune:
    """MIDI's record leaves out grace notes and fingerings."""
    marks = without(tune.marks, GraceNotes)
    return evolve(tune, marks=tuple(m for m in marks if not getattr(m.sign, "name", "").isdigit()))


def aspect(tune: Tune, name: str) -> object:
    """The marks of one kind on one note have no order."""
    return set(tune.marks) if name == "marks" else getattr(tune, name)


def main(size: int) -> bool:
    is_whole = True
    for name in ("ryansMammoth", "essenFolksong"):
        tunes = bagana.read(Path(find_spec("music21").origin).parent / "corpus" / name).tunes
        sample = list(map(analysed, random.Random(1).sample(tunes, min(size, len(tunes)))))
        for tune in sample:
            svg_text(tune)
        print(f"{name}: {len(sample)} tunes engraved. Read back the same:")
        for ending in (".abc", ".musicxml", ".mid"):
            same: Counter[str] = Counter()
            with tempfile.TemporaryDirectory() as folder:
                for number, tune in enumerate(sample):
                    (path,) = bagana.write(tune, Path(folder, f"{number}{ending}"))
                    for again in bagana.read(path).tunes:
                        kept = without_notes_in_marks(tune) if ending == ".mid" else tune
                        same.update(a for a in ASPECTS if aspect(again, a) == aspect(kept, a))
            print(f"  {ending:10}", ", ".join(f"{a} {same[a]}" for a in ASPECTS))
            is_whole &= all(same[a] == len(sample) for a in ASPECTS)
    return is_whole


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 300))
