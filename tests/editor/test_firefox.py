"""The main path in Firefox, with what comes out of its loudspeaker."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from bagana import Pitch
from tests.editor.firefox import running

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
RATE = 16_000
pytestmark = pytest.mark.skipif(
    not (FIREFOX and shutil.which("pulseaudio")), reason="needs Firefox and PulseAudio"
)


@contextmanager
def loudspeaker():
    """A sound server of our own that plays to no device. Gives the environment that reaches it."""
    with TemporaryDirectory() as folder:
        socket = f"{folder}/socket"
        env = os.environ | dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), folder)
        modules = ("null-sink", f"native-protocol-unix auth-anonymous=1 socket={socket}")
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"-Lmodule-{m}" for m in modules)]
        with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as server:
            try:
                while not os.path.exists(socket):  # noqa: PTH110
                    assert server.poll() is None
                    time.sleep(0.05)
                yield env | {"PULSE_SERVER": f"unix:{socket}"}
            finally:
                server.kill()


def first_pitch(env, play):
    """The MIDI number of the strongest frequency in the first sound that `play` brings about."""
    options = ("--format=float32le", f"--rate={RATE}", "--channels=1", "--latency-msec=50")
    with subprocess.Popen(["parec", *options], env=env, stdout=subprocess.PIPE) as recorder:
        try:
            recorder.stdout.peek(1)
            play()
            for _ in range(600):
                if np.frombuffer(recorder.stdout.read(4 * RATE // 20), "<f4").max() > 0.01:
                    sound = np.frombuffer(recorder.stdout.read(4 * RATE // 4), "<f4")
                    return round(69 + 12 * np.log2(abs(np.fft.rfft(sound, RATE)).argmax() / 440))
        finally:
            recorder.kill()
    return None


def test_pick_a_tune_redo_bars_change_a_note_and_hear_it(start, reel_style, tmp_path):
    editor, picture = start(style=reel_style), "document.querySelector('#score svg')?.innerHTML"
    with loudspeaker() as env, running(FIREFOX, tmp_path / "profile", env) as page:
        page.open(editor.address)
        page.click("#take-0")
        page.click("#part-1")
        old = page.value(picture)
        page.click("#suggest")
        page.click(".idea .player button")
        page.until("document.querySelector('.idea .sounding')")
        page.click(".idea .take")
        page.click("#keep")
        assert page.value(picture) != old

        page.click("#score [data-note='0']")
        page.click("#lock")
        page.until("document.querySelector('.mark.lock')")
        name = page.value("document.getElementById('note-name').textContent")
        heard = first_pitch(env, lambda: page.press("b" if name[0] != "B" else "g"))
        name = page.value("document.getElementById('note-name').textContent")
        assert heard == Pitch.parse(name).midi

        page.open(editor.address)
        page.until("document.querySelector('.mark.lock') && document.querySelector('ol.list')")
        assert not page.faults
        assert all(url.startswith((editor.address, "data:")) for url in page.requests)
        assert len(page.requests) > 10
