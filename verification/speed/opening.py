"""How long Chromium takes to open a page of one piece, and of 100.

python -m verification.speed.opening
"""

import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

from bagana.report.piece_page import pieces_page
from verification.speed.writing import random_piece

_PAINTED = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def opening_seconds(browser: Browser, path: Path) -> float:
    """The CPU time of the page's main thread, until it is loaded and painted."""
    with browser.new_page() as page:
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto(path.as_uri())
        page.evaluate(_PAINTED)
        metrics = tools.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for count in (1, 100):
            path = Path(folder, f"{count}.html")
            path.write_text(pieces_page([random_piece(128) for _ in range(count)]), "utf-8")
            seconds = median(opening_seconds(browser, path) for _ in range(3))
            size = path.stat().st_size / 1e6
            print(f"{count:3} pieces of 128 notes: {size:4.1f} MB, open in {seconds:.2f} s")


if __name__ == "__main__":
    main()
