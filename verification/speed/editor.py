"""Each action of the editor, from the click to the drawn page, in Chromium.

python -m verification.speed.editor
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import bagana
from verification.real_tunes import collection, split
from verification.speed.processes import BAGANA, IMPORT_NUMBA, median_seconds

RUNS, TARGET = 7, 2
ALTERNATIVES = "Four alternatives for four bars"
# Clicks, and gives the seconds until the frame after the answer has been drawn.
TIMED_CLICK = """selector => new Promise(resolve => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    if (document.body.hasAttribute("aria-busy")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
  }).observe(document.body, { attributeFilter: ["aria-busy"] });
  document.querySelector(selector).click();
})"""


def one_round(page):
    """Each action once, on a new tune, so that nothing is engraved already."""
    seconds = {}

    def time(what, selector):
        seconds[what] = page.evaluate(TIMED_CLICK, selector)
        if page.is_visible("#message.problem"):
            raise RuntimeError(f"{what}: {page.inner_text('#message')}")

    def press(*keys):
        page.focus("#score")
        for key in keys:
            page.keyboard.press(key)

    time("Four new tunes", "#new-button")
    time("Take a tune", "#take-0")
    press(*["PageDown"] * 5, *["Shift+ArrowRight"] * 3)
    time(ALTERNATIVES, "#suggest")
    if (shown := page.locator(".idea .score").count()) != 4:
        raise RuntimeError(f"There are {shown} alternatives.")
    time("Take an alternative", "#take-0")
    press("ArrowRight")
    time("Change a note", "#up" if page.inner_text("#note-name") != "4" else "#down")
    time("Lock a note", "#lock")
    time("Undo", "#undo")
    time("Find chords", "#find-chords")
    time("Show surprises", "#surprise")
    page.evaluate(TIMED_CLICK, "#surprise")
    time("Four variations", "#vary")
    return seconds


def medians(browser, style, folder):
    command = [BAGANA, "edit", "--no-browser", "--style", style]
    env = os.environ | {"BAGANA_DATA": tempfile.mkdtemp(dir=folder)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            page = browser.new_page()
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector("#take-0", timeout=0)
            page.wait_for_selector("#work", state="hidden", timeout=0)
            rounds = [one_round(page) for _ in range(RUNS)]
            page.close()
        finally:
            server.terminate()
    return {what: median(each[what] for each in rounds) for what in rounds[0]}


def main():
    (unit,) = median_seconds(IMPORT_NUMBA)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        reels = Path(folder, "reels.json")
        bagana.write(bagana.train(split(collection("reels"), seed=0)[0]), reels)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        columns = [medians(browser, style, folder) for style in (reels, "bagana")]
    print(f"import numba: {unit:.3f} s. Medians of {RUNS}, and their multiples of that:\n")
    print("| Action | Reels | The built-in style |\n|---|---|---|")
    for what in columns[0]:
        cells = (f"{column[what]:.3f} s, {column[what] / unit:.2f}x" for column in columns)
        print(f"| {what} | {' | '.join(cells)} |")
    print(f"\nTarget: {ALTERNATIVES.lower()} in at most {TARGET}x.")
    return any(column[ALTERNATIVES] > TARGET * unit for column in columns)


if __name__ == "__main__":
    sys.exit(main())
