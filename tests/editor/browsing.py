"""The editor's page as a user works it: by the names of its controls, and by pointing at music."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import bagana
from bagana.core.music.bars import bars_of

# The first use of each kernel compiles it. Once that is done, fewer seconds will do.
_PATIENCE_MS = 1000 * int(os.environ.get("BAGANA_TEST_PATIENCE", 240))
_DIRECT = build_opener(ProxyHandler({}))
# Notes each oscillator that is started, as its MIDI number and its time.
_LISTENER = """{
  window.struck = [];
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (when) {
    if (struck.at(-1)?.[1] !== when) {
      struck.push([Math.round(69 + 12 * Math.log2(this.frequency.value / 440)), when]);
    }
    start.call(this, when);
  };
}"""


class Tab:
    def __init__(self, browser, **device):
        self.faults, self.own = [], ()
        context = browser.new_context(**{"viewport": {"width": 1000, "height": 700}} | device)
        context.set_default_timeout(_PATIENCE_MS)
        context.add_init_script(_LISTENER)
        context.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        context.on("request", lambda r: r.url.startswith(self.own) or self.faults.append(r.url))
        self.page = context.new_page()

    def open(self, address):
        # The page before may still poll its own server until this one has loaded.
        self.own += address, f"blob:{address.rsplit('/', 2)[0]}"
        self.page.goto(address)
        self.until("document.querySelector('.score') && !document.body.hasAttribute('aria-busy')")
        return self

    def leave(self):
        """Go away from the editor, and give the faults that were seen there."""
        self.page.unroute_all()
        self.page.goto("about:blank")
        faults, self.faults = self.faults, []
        return faults

    def settle(self):
        self.until("!document.body.hasAttribute('aria-busy')")

    def until(self, expression):
        deadline = time.monotonic() + _PATIENCE_MS / 1000
        while not self.page.evaluate(f"Boolean({expression})"):
            assert time.monotonic() < deadline, expression
            self.page.wait_for_timeout(40)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, *names):
        for name in names:
            self.button(name).click()
            self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def enter(self, label, text):
        self.page.get_by_label(label).filter(visible=True).first.fill(text)
        self.press("Enter")

    def choose(self, selector, value):
        self.page.select_option(selector, value)
        self.settle()

    def upload(self, button, **files):
        """Each file is given as its name and its bytes."""
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files(
            [{"name": name, "mimeType": "text/plain", "buffer": b} for name, b in files.items()]
        )
        self.settle()

    def point(self, bar):
        """A place in a bar that is clear of its notes."""
        outline = self.page.locator(f'#score [data-bar="{bar}"]').first
        outline.evaluate("bar => bar.scrollIntoView({block: 'center'})")
        box = outline.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + 1

    def select(self, first, last):
        self.page.mouse.move(*self.point(first))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(last))
        self.page.mouse.up()

    def select_note(self, note):
        self.page.locator(f'#score [data-note="{note}"]').first.click(force=True)

    def texts(self, selector):
        return [text.strip() for text in self.page.locator(selector).all_text_contents()]

    def count(self, selector):
        return self.page.locator(selector).count()

    @property
    def message(self):
        return " ".join(self.texts("#message p"))

    @property
    def selected(self):
        bars = self.page.locator("#score .picked").all()
        return sorted({int(bar.get_attribute("data-bar")) for bar in bars})

    def download(self, what="tune", ending=".abc"):
        """The file's name and its bytes."""
        self.page.select_option("#what", what)
        self.page.select_option("#format", ending)
        return self.downloaded("Download")

    def downloaded(self, button):
        # Chromium silently drops the eleventh download within a second.
        self.page.wait_for_timeout(120)
        with self.page.expect_download() as download:
            self.button(button).dispatch_event("click")
        self.settle()
        self.page.locator("#close-message").dispatch_event("click")
        return download.value.suggested_filename, download.value.path().read_bytes()

    def tunes(self, what="set"):
        """What the user would take away, read back from its file."""
        fields = urlencode({"what": what, "format": ".abc"}).encode()
        with (
            _DIRECT.open(f"{self.page.url}download", fields) as file,
            TemporaryDirectory() as folder,
        ):
            Path(folder, "set.abc").write_bytes(file.read())
            return bagana.read(folder).tunes

    @property
    def tune(self):
        return self.tunes("tune")[0]

    def heard(self, notes):
        """The first so many notes that the page has sounded, as MIDI numbers and times."""
        self.until(f"struck.length >= {notes}")
        return tuple(zip(*self.page.evaluate(f"struck.slice(0, {notes})"), strict=True))


def by_bar(tune):
    """Each bar's pitches and lengths."""
    notes = [(str(p), t.duration) for p, t in zip(tune.pitches, tune.rhythm, strict=True)]
    return {bar.number: notes[bar.notes.start : bar.notes.stop] for bar in bars_of(tune.rhythm)}


def changed_bars(old, new):
    old, new = by_bar(old), by_bar(new)
    assert old.keys() == new.keys()
    return {number for number in old if old[number] != new[number]}


def midi_of(tune, first, last):
    bars = [bar for bar in bars_of(tune.rhythm) if first <= bar.number <= last]
    return tuple(tune.pitches[note].midi for bar in bars for note in bar.notes)
