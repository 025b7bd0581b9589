"""Random gestures in Chromium. After each, the saved work is read by a store of the test's own.

It must differ only where the gesture asked, and the page must show just what was saved.
BAGANA_SITTINGS=40 runs more of them.
"""

import os
import random
import re
from collections import Counter
from fractions import Fraction
from itertools import accumulate

import pytest

from bagana.editor.store import Store
from tests.editor.tunes import BOOK

STEPS = 70
SHOWN = """() => ({
  title: document.getElementById("title")?.value,
  composer: document.getElementById("composer")?.value,
  tonic: document.getElementById("tonic")?.value,
  words: [...document.querySelectorAll("[data-do=verse]")].map(field => field.value).join(""),
  notes: new Set([...score.querySelectorAll("[data-note]")].map(head => head.dataset.note)).size,
  has_locks: Boolean(document.querySelector(".mark.lock")),
  set: [...document.querySelectorAll("#shelf ol .name")].map(name => name.textContent),
})"""


def letters(text):
    return re.sub(r"[\W_]", "", text)


def contents(tune, locks):
    """What must not change unasked, by written time."""
    spans = [t.rest_before + t.duration + t.rest_after for t in tune.rhythm]
    starts = accumulate(spans, initial=Fraction(0))
    onsets = [start + t.rest_before for start, t in zip(starts, tune.rhythm, strict=False)]
    notes = zip(onsets, tune.pitches, tune.rhythm, strict=True)
    return {
        "notes": {onset: (pitch.midi, timing.duration) for onset, pitch, timing in notes},
        "locks": {onsets[note] for note in locks},
        "chords": {onsets[c.note] + c.delay: str(c.chord) for c in tune.chords},
        "words": [letters("".join(verse)) for verse in tune.words],
        "title": tune.title,
        "composer": [text for kind, text in tune.credits if kind == "composer"],
        "tempo": tune.tempo,
        "length": sum(spans),
        "further verses": tune.further_verses,
    }


def differing(old, new):
    return {time for time in old.keys() | new.keys() if old.get(time) != new.get(time)}


class Sitting:
    """Each gesture gives what it may change in the open tune, and the times of the notes in it."""

    def __init__(self, tab, folder, seed):
        self.tab, self.store, self.draw = tab, Store(folder), random.Random(seed)
        self.seen = [self.work()]

    def work(self):
        drafts = self.store.snapshot().state.drafts
        return {d.number: contents(self.store.tune(d.tune), d.locks) for d in drafts}

    @property
    def now(self):
        return self.work()[self.store.snapshot().state.current]

    def click(self, selector):
        if (found := self.tab.page.locator(f"{selector}:visible")).count():
            found.nth(self.draw.randrange(found.count())).dispatch_event("click")
            self.tab.settle()

    def pick_note(self):
        onsets = sorted(self.now["notes"])
        note = self.draw.randrange(len(onsets))
        self.tab.page.locator(f'#score [data-note="{note}"]').first.evaluate(
            "head => head.scrollIntoView({block: 'center'})"
        )
        self.tab.select_note(note)
        return onsets[note], [*onsets, self.now["length"]][note + 1]

    def pick_bars(self):
        """In 6/8 with a pickup of an eighth. A bar's own pickup may change with it."""
        first = self.draw.randint(1, 15)
        last = min(16, first + self.draw.randrange(4))
        self.tab.select(first, last)
        [first, *_, last] = 2 * self.tab.selected
        start, stop = 3 * first - Fraction(5, 2), 3 * last + Fraction(1, 2)
        return start - Fraction(first == 9, 2), stop - Fraction(last == 8, 2)

    def pitch(self):
        onset, _ = self.pick_note()
        self.tab.press(self.draw.choice(["ArrowUp", "Shift+ArrowDown", "+", "-", "e"]))
        return {"notes"}, lambda time: time == onset

    def rhythm(self):
        onset, following = self.pick_note()
        self.click(self.draw.choice(["#split", "#join", "#rest", "#fill"]))
        before = max((t for t in self.seen[-1][self.current]["notes"] if t < onset), default=-1)
        return {"notes"}, lambda time: before < time <= following

    def lock(self):
        self.draw.choice([self.pick_note, self.pick_bars])()
        self.click("#lock")
        return {"locks"}, None

    def ideas(self):
        start, stop = self.pick_bars()
        self.tab.page.uncheck("#restate")
        self.click("#suggest")
        self.click(self.draw.choice([".take", ".take", "#dismiss"]))
        return {"notes"}, lambda time: start <= time < stop and time not in self.now["locks"]

    def variation(self):
        self.click("#deselect")
        self.click("#vary")
        self.click(self.draw.choice([".take", "[data-do=keep-offered]"]))
        self.click("#dismiss")
        return {"notes"}, lambda time: time not in self.now["locks"]

    def keys(self):
        """Away and back again."""
        home = self.tab.page.input_value("#tonic")
        for tonic in (*self.draw.sample(["D", "A", "E", "F", "Bb"], 2), home):
            self.tab.choose("#tonic", tonic)
        return set(), None

    def chord(self):
        bars, old = self.tab.page.input_value("#chords").split("|"), self.now["chords"]
        bar = self.draw.randrange(len(bars))
        bars[bar] = self.draw.choice(["Bm", "Am D7", "N.C."])
        self.tab.enter("Chords", "|".join(bars))
        start, new = 3 * bar + Fraction(1, 2), self.now["chords"]
        assert all(start <= time <= start + 3 for time in differing(old, new))
        assert new.get(start + 3) == old.get(start + 3) or start + 3 not in old
        return {"chords"}, None

    def typing(self):
        """Several fields in a row, with no wait for the server. One value may be refused."""
        self.tab.page.evaluate("document.getElementById('words').open = true")
        texts = {
            "title": f"Take {self.draw.randrange(99)} <i>",
            "composer": self.draw.choice(["", "A. N. Other"]),
            "tempo": self.draw.choice(["90", "130", "5"]),
            "verse-2": self.draw.choice(["", "La | la-la"]),
        }
        names = self.draw.sample(sorted(texts), self.draw.randint(1, 3))
        for name in names:
            self.tab.page.fill(f"#{name}", texts[name])
        self.tab.page.focus("#score")
        self.tab.settle()
        assert "title" not in names or self.now["title"] == texts["title"]
        assert self.now["words"][0] == self.seen[-1][self.current]["words"][0]
        return {name.replace("verse-2", "words") for name in names}, None

    def shelf(self):
        kinds = ["keep", "show", "move", "copy", "empty-set"]
        self.click(f"[data-do={self.draw.choice(kinds)}]")
        return set(), None

    def tunebook(self):
        self.click("[data-do=book]")
        self.click("#later")
        self.click(self.draw.choice([".take", ".choice [data-do=keep-offered]"]))
        self.click("#dismiss")
        return set(), None

    def look_and_reload(self):
        self.click("#new-button")
        self.tab.page.reload()
        self.tab.until("document.querySelector('.choice')")
        self.tab.settle()
        self.click("#dismiss")
        return set(), None

    def undo_and_redo(self):
        self.click("#undo")
        self.click("#redo")
        self.click("#dismiss")
        return set(), None

    def step(self):
        gestures = [self.pitch, self.rhythm, self.lock, self.ideas, self.typing, self.shelf] * 2
        gestures += [self.rhythm, self.variation, self.keys, self.chord, self.tunebook]
        gesture = self.draw.choice([*gestures, self.look_and_reload, self.undo_and_redo])
        self.current = self.store.snapshot().state.current
        asked, is_asked = gesture()
        before, after = self.seen[-1], self.work()
        self.seen.append(after)
        for number, old in before.items():
            changed = differing(old, after[number])
            assert changed <= (asked if number == self.current else set()), gesture.__name__
            assert all(map(is_asked or bool, differing(old["notes"], after[number]["notes"])))
        self.check_the_page()
        return gesture.__name__ if after != before else None

    def check_the_page(self):
        state = self.store.snapshot().state
        tune, shown = self.store.tune(state.draft.tune), self.tab.page.evaluate(SHOWN)
        assert shown | {"words": letters(shown["words"])} == {
            "title": tune.title,
            "composer": "".join(self.now["composer"]),
            "tonic": tune.key.tonic.name,
            "words": "".join(self.now["words"]),
            "notes": len(tune.notes),
            "has_locks": bool(state.draft.locks),
            "set": [draft.tune.name for draft in state.kept],
        }


@pytest.mark.parametrize("seed", range(int(os.environ.get("BAGANA_SITTINGS", 1))))
def test_nothing_changes_unasked(start, visit, reel_style, data_folder, tmp_path, seed):
    (path := tmp_path / "book.abc").write_text(BOOK)
    tab = visit(start(path, style=reel_style))
    tab.click("Take Crossing 1")
    sitting = Sitting(tab, data_folder, seed)
    changes = Counter(sitting.step() for _ in range(STEPS))
    assert changes.total() - changes[None] > STEPS / 3
