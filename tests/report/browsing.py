"""What the tests of pages ask of a browser."""

import io
import re
from collections import Counter

import pypdfium2

# Taps whatever is sent to the loudspeakers.
LISTEN = """() => {
  const connect = AudioNode.prototype.connect;
  AudioNode.prototype.connect = function (target) {
    if (target instanceof AudioDestinationNode) {
      window.ear = connect.call(this, new AnalyserNode(this.context, { fftSize: 16384 }));
    }
    return connect.call(this, target);
  };
  window.loudest = () => {
    const levels = new Float32Array(ear.frequencyBinCount);
    ear.getFloatFrequencyData(levels);
    const most = Math.max(...levels);
    return most > -50 && levels.indexOf(most) * ear.context.sampleRate / ear.fftSize;
  };
}"""
# Lets `pass` move the audio clock, and lists each frequency that is struck, with its time.
BY_HAND = """() => {
  let now = 0, tick;
  window.struck = [];
  Object.defineProperty(BaseAudioContext.prototype, "currentTime", { get: () => now });
  window.setInterval = advance => { tick = advance; };
  window.clearInterval = () => { tick = undefined; };
  OscillatorNode.prototype.start = function (when) {
    struck.push([Math.round(this.frequency.value), +(when - 0.1).toFixed(2)]);
  };
  OscillatorNode.prototype.stop = () => {};
  window.pass = seconds => { for (let i = 0; i < 4 * seconds; i++) { now += 0.25; tick?.(); } };
}"""


def repeated_names(page):
    """The accessible names that several controls of one kind share."""
    for details in page.locator("details").all():
        details.evaluate("details => details.open = true")
    tree = page.locator("main").aria_snapshot()
    names = re.findall(r'- \'?((?:button|slider|checkbox|region) ".*")', tree)
    assert names
    names += page.locator("summary").evaluate_all(
        "all => all.map(s => s.ariaLabel ?? s.textContent)"
    )
    return [name for name, count in Counter(names).items() if count > 1]


def printed(page):
    """The text of each A4 page."""
    document = pypdfium2.PdfDocument(io.BytesIO(page.pdf(format="A4")))
    return [" ".join(sheet.get_textpage().get_text_range().split()) for sheet in document]
