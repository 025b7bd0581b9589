"""Each action of the editor at three sizes, from the gesture to the drawn page, in Chromium.

    python -m verification.speed.editor [ROUNDS [SCENE...]]

Each round starts a new editor, so nothing is engraved already. The tunes are O'Neill's, which no
speed was tuned on. It fails if the editor has an action that is not timed here. Given
scenes, such as `changing`, it plays only those and `composing`. `clearing` needs `collecting`.
"""

import sys
import tempfile
from itertools import chain
from pathlib import Path
from statistics import median

import bagana
from bagana.editor.downloads import FORMATS
from bagana.editor.session import ACTIONS
from verification.real_tunes import collection
from verification.speed.editor_page import editor
from verification.speed.limit_cases import INSTRUMENT, scala, verse
from verification.speed.processes import IMPORT_NUMBA, median_seconds

# Bars in the open tune; tunes in the set; and tunes in a tunebook or a corpus.
SIZES = {"small": (8, 3, 10), "usual": (32, 20, 100), "ten times": (320, 200, 1000)}
ALTERNATIVES, TARGET = "Four alternatives for four bars", 2


def composing(tab, files, bars):
    tab.page.click("#song summary")
    tab.page.fill("#new-words", (files / "words.txt").read_text())
    yield "Four settings of a verse", tab.click("#compose-song")
    tab.page.fill("#new-words", "")
    tab.page.click("#options summary")
    tab.page.fill("#new-form", "ABCDEFGH"[: -(-bars // 40)])
    tab.page.fill("#new-bars", str(min(bars, 40)))
    yield "Four new tunes", tab.click("#compose-wished")
    yield "Take a tune", tab.click(".take >> nth=0")


def reworking(tab, label=""):
    tab.press(*["PageDown"] * 3, *["Shift+ArrowRight"] * 3)
    yield ALTERNATIVES + label, tab.click("#suggest")
    if (shown := tab.page.locator(".idea .score").count()) != 4:
        raise RuntimeError(f"There are {shown} alternatives.")
    yield "Four more" + label, tab.click("#more")
    yield "Take an alternative" + label, tab.click(".take >> nth=0")
    tab.press("Escape")
    yield "Four variations" + label, tab.click("#vary")
    yield "Back to the tune" + label, tab.click("#dismiss")


def changing(tab):
    yield "Select a note", tab.press("ArrowRight")
    yield "Change a note", tab.press("ArrowUp")
    yield "Split a note", tab.click("#split")
    tab.press("ArrowDown")
    yield "Join two notes", tab.click("#join")
    yield "Lock a note", tab.click("#lock")
    tab.click("#undo")
    yield "Make a note a rest", tab.click("#rest")
    tab.press("ArrowLeft")
    yield "Fill a rest", tab.click("#fill")
    yield "Undo", tab.click("#undo")
    yield "Redo", tab.click("#redo")
    yield "Change the title", tab.type("#title", "Renamed")
    yield "Change the composer", tab.type("#composer", "Anon.")
    tab.page.click("#words summary")
    yield "Change the words", tab.type("#verse-1", "La la-la")
    yield "Change the words after the music", tab.type("#further-verses", "La la", "Tab")
    yield "Change the key", tab.click("#octave-up")
    yield "Change the tempo", tab.type("#tempo", "201")
    yield "Change the sound", tab.choose("#sound", "flute")
    yield "Find chords", tab.click("#find-chords")
    yield "Show surprises", tab.click("#surprise")
    tab.click("#surprise")
    tab.press("Escape")
    yield "Play", tab.press(" ")
    tab.press(" ")
    for ending in FORMATS:
        yield f"Download the tune as {ending}", tab.download("tune", ending)
    yield "Make a copy", tab.click("#copy")
    yield "Delete a draft", tab.click("#remove-2")


def playing(tab, files):
    yield "Choose an instrument", tab.choose("#instrument", "fiddle")
    tab.page.click("#own-tuning summary")
    yield "Open an instrument's file", tab.send("#instrument-file", files / "own.toml")
    yield "Type a tuning", tab.type("#typed-tuning", "3=350c")
    yield "Open a Scala file", tab.send("#scala-file", files / "own.scl")
    for kind in ("bass", "duet", "satb"):
        yield f"Arrange as {kind}", tab.choose("#arrange", kind)
    yield "Change a note of four parts", tab.press("Escape", "ArrowRight", "ArrowUp")
    yield "Take the voices away", tab.choose("#arrange", "none")


def singing(tab, files):
    if not tab.page.is_visible("#whole-text"):
        tab.page.click("#words summary")
    tab.page.fill("#whole-text", (files / "words.txt").read_text())
    yield "Put a verse under the tune", tab.click("#set-words")
    yield "Four alternatives for a line", tab.click("#redo-line-1")
    tab.click("#dismiss")


def collecting(tab, files):
    tab.send("#open-files", files / "set.abc")
    yield "Add all to the set", tab.click("#keep-all")
    yield "Open a tune of the set", tab.click("#show-3")
    yield "Reorder the set", tab.click("#move-3")
    yield "Take a tune out of the set", tab.click("#keep")
    tab.click("#keep")
    tab.press("ArrowRight", "ArrowUp")
    yield "Back to the original", tab.click("#revert")
    for ending in FORMATS:
        yield f"Download the set as {ending}", tab.download("set", ending)
    yield "Print the set", tab.print_set()
    yield "Open a tunebook", tab.send("#open-files", files / "book.abc")
    yield "Turn its page", tab.click("#later")
    tab.click("#dismiss")
    yield "Reopen the tunebook", tab.click("#book-2")


def learning(tab, files):
    tab.page.click("#style-button")
    yield "Learn a style from files", tab.send("#learn-files", *sorted(files.glob("tunes/*")))
    yield "Download the style", tab.click("#download-style")
    yield "Rename the style", tab.type("#style-rename", "Renamed")
    yield "Remove it", tab.click("#forget-style")
    yield "Open a style file", tab.send("#style-files", *files.glob("other*.json"))
    yield "Choose a style", tab.click("#style-1")
    tab.page.select_option("#collection-metre", "9/8")
    yield "Learn a style from a collection", tab.click("#learn-collection")
    tab.click("#style-1")
    tab.page.click("#use-style")


def fingering(tab, files):
    tab.send("#open-files", files / "song.abc")
    yield "Change the tuning", tab.choose("#tuning", "anchihoye")
    yield from reworking(tab, ", built-in style")
    yield "Four new tunes, built-in style", tab.click("#new-button")


def clearing(tab, files):
    tab.send("#open-files", files / "pickup.abc")
    yield "Change the pickup's chord", tab.type("#pickup-chord", "A7")
    yield "Close a tunebook", tab.click("#close-book-1")
    yield "Empty the set", tab.click("#empty-set")
    yield "Delete the drafts", tab.click("#remove-drafts")


def prepare(files, tunes, kept, bars):
    (files / "tunes").mkdir(parents=True)
    for number, tune in enumerate(tunes):
        bagana.write(tune, files / f"tunes/{number}.abc")
    bagana.write(tunes, files / "book.abc")
    bagana.write(tunes[:kept], files / "set.abc")
    bagana.write(bagana.sample(pattern="A", lengths=f"A={4 * bars}", seed=0), files / "song.abc")
    (files / "words.txt").write_text(verse(max(2, bars // 5)))
    (files / "own.toml").write_text(INSTRUMENT)
    (files / "own.scl").write_text(scala(24))
    music = '"D7"D | ' + '"G"GABc d2B2 | ' * bars
    (files / "pickup.abc").write_text(f"X:1\nM:4/4\nL:1/8\nK:G\n{music}\n")
    for name in ("style", "other"):
        bagana.write(bagana.train(tunes, name=name), files / f"{name}.json")


def one_round(files, bars, wanted=()):
    with editor("--style", files / "style.json") as (tab, start):
        scenes = [composing(tab, files, bars), reworking(tab), changing(tab)]
        later = playing, singing, collecting, learning, fingering, clearing
        scenes += [scene(tab, files) for scene in later]
        scenes = [s for s in scenes if not wanted or s.__name__ in ("composing", *wanted)]
        costs = {"Start, until four tunes are shown": start}
        for action, cost in chain(*scenes):
            costs[action] = cost
            if cost.problem:
                raise RuntimeError(f"{action}: {cost.problem}")
        if not wanted and (untimed := ACTIONS.keys() - tab.actions):
            raise RuntimeError(f"Not timed: {', '.join(untimed)}.")
    return costs


def main(rounds=3, *scenes):
    (unit,) = median_seconds(IMPORT_NUMBA)
    tunes, columns = collection("oneills"), {}
    with tempfile.TemporaryDirectory() as folder:
        for size, (bars, kept, count) in SIZES.items():
            prepare(Path(folder, size), tunes[:count], kept, bars)
            columns[size] = [
                one_round(Path(folder, size), bars, scenes) for _ in range(int(rounds))
            ]

    def seconds(size, action):
        return median(costs[action].seconds for costs in columns[size])

    def cell(size, action):
        peak = max(costs[action].megabytes for costs in columns[size])
        return f"{seconds(size, action):.2f} s, {peak:.0f} MB"

    print(f"| Action | {' | '.join(SIZES)} |\n|---|---|---|---|")
    for action in columns["usual"][0]:
        print(f"| {action} | {' | '.join(cell(size, action) for size in SIZES)} |")
    peaks = (
        max(c.page_megabytes for r in column for c in r.values()) for column in columns.values()
    )
    print(f"| The page's own peak | {' | '.join(f'{peak:.0f} MB' for peak in peaks)} |")
    if ALTERNATIVES not in columns["usual"][0]:
        return False
    ratio = seconds("usual", ALTERNATIVES) / unit
    print(f"\n{ALTERNATIVES}: {ratio:.2f}x import numba ({unit:.2f} s). Target: {TARGET}x.")
    return ratio > TARGET


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
