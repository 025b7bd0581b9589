"""Whom the editor answers, which files it opens, and what it does with users' text."""

import io
import json
import zipfile
from http.client import HTTPConnection
from queue import Queue
from urllib.parse import urlencode, urlsplit

import pytest
from attrs import evolve

import bagana
from bagana.core import limits
from tests.synthetic import reels


def ask(address, path="", fields=None, **headers):
    """The response and its body. A path that starts with a slash leaves the secret out."""
    url = urlsplit(address)
    connection = HTTPConnection(url.netloc)
    headers = {"Content-Type": "application/x-www-form-urlencoded"} | headers
    target = path if path.startswith("/") else url.path + path
    connection.request(
        "GET" if fields is None else "POST", target, urlencode(fields or {}), headers
    )
    with connection.getresponse() as response:
        return response, response.read().decode()


def revision(editor):
    return json.loads(ask(editor.address, "status")[1])["revision"]


def do(editor, action, **fields):
    return json.loads(ask(editor.address, f"do/{action}?revision={revision(editor)}", fields)[1])


def test_only_its_own_page_is_answered(start, reel_file):
    editor = start(reel_file)
    url, before = urlsplit(editor.address), revision(editor)
    response, _ = ask(editor.address)
    assert (url.hostname, response.status) == ("127.0.0.1", 200)
    assert "unsafe" not in response.headers["Content-Security-Policy"]
    assert url.path != urlsplit(start().address).path
    for path in ("/", "/view", "/static/main.js", f"{url.path[:-2]}/view", "/%C3%A9/"):
        assert ask(editor.address, path)[0].status == 403
    for headers in (
        {"Host": f"other.example:{url.port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://other.example"},
        {"Origin": f"http://127.0.0.1:{url.port + 1}"},
        {"Origin": "null"},
    ):
        assert ask(editor.address, "view", **headers)[0].status == 403
        response, body = ask(editor.address, f"do/undo?revision={before}", {}, **headers)
        assert (response.status, url.path in body) == (403, False)
    assert revision(editor) == before


def test_the_browser_gets_an_address_that_works_once(monkeypatch, reel_file):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with bagana.edit(reel_file) as editor:
        entrance, own = opened.get(timeout=60), urlsplit(editor.address).path
        assert own not in entrance
        assert ask(entrance)[0].headers["Location"] == own
        assert ask(entrance)[0].status == 403


def test_a_typed_path_opens_no_file(start, reel_file, reel_style):
    editor = start(reel_file, style=reel_style)
    before = revision(editor)
    for action, name in (("new", "opening"), ("new", "template"), ("style", "style")):
        assert "problem" in do(editor, action, **{name: reel_file})
    assert ask(editor.address, "static/..%2Fserver.py")[0].status == 404
    assert revision(editor) == before


def test_fields_out_of_range_are_explained(start, reel_file):
    editor = start(reel_file)
    names = ("note", "first", "last", "choice", "draft", "share", "tempo")
    for value in ("", "-1", "9999", "1.5", "²", "9" * 5000):
        for action in ("note", "split", "lock", "alternatives", "vary", "take", "show", "unknown"):
            assert do(editor, action, **dict.fromkeys(names, value))["problem"]


def test_uploads_have_limits(start, visit, reel_file, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", evolve(limits.UPLOAD_BYTES, most=100_000))
    monkeypatch.setattr(limits, "UPLOAD_FILES", evolve(limits.UPLOAD_FILES, most=2))
    editor = start(reel_file)
    response, body = ask(editor.address, "do/open", {}, **{"Content-Length": "200000"})
    assert (response.status, "100,000 bytes" in body) == (413, True)
    tab = visit(editor)
    for files in ({"big.abc": bytes(100_001)}, dict.fromkeys(("a.abc", "b.abc", "c.abc"), b"X")):
        tab.upload("Open…", **files)
        assert "2 files and 0.1 MB" in tab.message
        tab.click("Close the message")
    tab.upload("Open…", **{"full.abc": b"X:1\nT:Full\nK:C\nCDEF|\n%".ljust(100_000)})
    assert tab.tune.title == "Full"


def test_too_many_tunes_notes_or_seconds_are_refused(start, visit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EDITOR_BOOK", evolve(limits.EDITOR_BOOK, most=3))
    monkeypatch.setattr(limits, "EDITOR_SOUND", evolve(limits.EDITOR_SOUND, most=11))
    monkeypatch.setattr(limits, "EDITOR_CORPUS", evolve(limits.EDITOR_CORPUS, most=11))
    # Each tune has four notes, and lasts four seconds.
    books = [f"X:{n}\nT:T{n}\nL:1/4\nQ:1/4=60\nK:C\nCDEF|\n\n".encode() for n in range(4)]
    (tmp_path / "four.abc").write_bytes(b"".join(books))
    with pytest.raises(bagana.InputError, match="at once: 4; the limit is 3"):
        start(tmp_path / "four.abc")
    tab = visit(start(tmp_path / "four.abc", tune="T1"))
    tab.upload("Open…", **{"three.abc": b"".join(books[:3]), "one.abc": books[3]})
    assert tab.message.startswith("Left out: one.abc: Too many tunes read")
    tab.click("Learn from these tunes")
    assert "learns from: 12; the limit is 11" in tab.message
    tab.click("Add all to the set")
    tab.page.select_option("#format", ".wav")
    tab.page.select_option("#what", "set")
    tab.click("Download")
    assert "seconds of sound in one download: 12; the limit is 11" in tab.message
    tab.click("Take out of the set: T0")
    with zipfile.ZipFile(io.BytesIO(tab.download("set", ".wav")[1])) as packed:
        assert [packed.read(name)[:4] for name in packed.namelist()] == [b"RIFF"] * 2


def test_names_titles_and_words_stay_text(start, visit, reel_file, tmp_path):
    text, [reel] = '<b id="x">&amp;</b></script>', reels(1)
    words = (("<i>la</i>",) * len(reel.notes),)
    [file] = bagana.write(evolve(reel, title=text, words=words), tmp_path / "song.musicxml")
    tab = visit(start(reel_file))
    tab.upload("Open…", **{"song.musicxml": file.read_bytes()})
    assert (tab.page.input_value("#title"), tab.texts("#shelf .name")[0]) == (text, text)
    assert "<i>la</i>" in tab.texts("#score text")
    assert tab.count("b, i") == 0
    assert tab.download()[0] == "b-id-x-amp-b-script.abc"

    outside = tmp_path / "untitled.txt"
    tab.upload("Open…", **{str(outside): b"4 2 4 5 1 3 2"})
    assert (tab.page.input_value("#title"), outside.exists()) == ("untitled", False)
