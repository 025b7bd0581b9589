"""The player in a browser. Most tests move its audio clock by hand, and list what it strikes."""

import pytest
from attrs import evolve

from bagana.report.piece_page import tunebook_page
from tests.random_tunes import typed_tune
from tests.report.browsing import BY_HAND, LISTEN

# A note a second: bars 1 and 2 twice, and then bars 3 and 4, of two notes each.
NOTES = "A4 B4 C5 D5 E5 F5 G5 A5"
TUNE = typed_tune("||: A :|| B", "A=4,B=4", "1 " * 8, NOTES, "C", "2/4", tempo=60, sound="tone")
LONG = typed_tune("A", "A=240", "1 " * 240, f"{NOTES} " * 30, "C", tempo=240)
LIT = "[...document.querySelectorAll('.wide .sounding')].map(head => +head.dataset.note)"


@pytest.fixture
def page(open_page):
    """Its first score's player is `player`, as the editor has it."""
    html = tunebook_page([TUNE, TUNE])
    page = open_page(
        html.replace(") mount(", ") (window.players ??= []).push(mount(", 1).replace(
            "mount(score, sounds);", "mount(score, sounds));", 1
        )
    )
    page.evaluate(BY_HAND)
    page.evaluate("void (window.player = players[0])")
    return page


def test_it_sounds_the_right_pitch_and_one_tune_at_a_time(open_page):
    page = open_page(tunebook_page([evolve(TUNE, title="Air", tempo=10)] * 2))
    page.evaluate(LISTEN)
    first = page.get_by_role("button", name="Play Air", exact=True)
    first.click()
    page.wait_for_function("() => Math.abs(loudest() - 440) < 4")
    page.get_by_role("button", name="Play Air (2)").click()
    assert first.get_attribute("aria-pressed") == "false"
    assert page.locator("#piece-1 .sounding").count() == 0
    assert page.locator(".player .name").all_text_contents() == ["Air", "Air (2)"]


def test_it_follows_the_repeat_and_a_pause_keeps_the_note_lit(page):
    page.evaluate("player.play(); pass(5.5)")
    assert page.evaluate(LIT) == [1]
    page.evaluate("player.pause()")
    assert page.evaluate(LIT) == [1]
    page.evaluate("player.play(); pass(4)")
    assert page.evaluate(LIT) == [5]
    page.evaluate("pass(4)")
    assert (page.evaluate(LIT), page.evaluate("player.playing")) == ([], False)
    page.locator(".player input").first.fill("80")
    assert page.evaluate(LIT) == [5]


def test_arrow_keys_move_by_bars_while_it_plays(page):
    page.locator(".player button").first.press("Enter")
    for key, note in (("Right", 2), ("Right", 0), ("Right", 2), ("Right", 4), ("Left", 2)):
        page.keyboard.press(f"Arrow{key}")
        page.evaluate("pass(0.5)")
        assert page.evaluate(LIT) == [note]
    page.locator(".player input").first.press("ArrowRight")
    assert (page.evaluate(LIT), page.evaluate("player.playing")) == ([4], True)


def test_the_silent_switch_of_a_phone_does_not_mute_it(page):
    page.evaluate("navigator.audioSession = { type: 'auto' }; player.play()")
    assert page.evaluate("navigator.audioSession.type") == "playback"


@pytest.mark.parametrize(
    "hiding",
    [
        "score.remove()",
        "score.parentNode.hidden = true",
        "score.parentNode.appendChild(document.createElement('details')).append(score)",
        "Object.defineProperty(document, 'hidden', { value: true });"
        "document.dispatchEvent(new Event('visibilitychange')); return",
    ],
)
def test_it_stops_when_it_is_hidden(page, hiding):
    assert page.evaluate("player.play(), pass(1), player.playing")
    page.evaluate(f"() => {{ const score = document.querySelector('.score'); {hiding}; pass(1) }}")
    assert (page.evaluate("player.playing"), page.evaluate(LIT)) == (False, [])


def test_it_follows_the_note_down_the_page(open_page):
    page = open_page(tunebook_page([LONG]), width=390)
    page.evaluate(BY_HAND)
    page.locator(".player button").click()
    for _ in range(5):
        page.evaluate("pass(11)")
        assert 60 < page.locator(".narrow .sounding").bounding_box()["y"] < 760
    assert page.evaluate("scrollY") > 400
    assert page.locator(".player .name").bounding_box()["y"] >= 0


@pytest.mark.parametrize("move", ["scroll", "tab"])
def test_it_yields_to_the_reader_until_they_come_back_to_the_note(open_page, move):
    page = open_page(tunebook_page([LONG]), width=390)
    page.evaluate(BY_HAND)
    page.locator(".player button").click()
    page.evaluate("pass(1)")
    if move == "scroll":
        page.evaluate("scrollBy(0, 40)")
    else:
        page.keyboard.press("Shift+Tab")
    left_at = page.evaluate("scrollY")
    assert page.evaluate("pass(30), scrollY") == left_at
    note = page.locator(".narrow .sounding")
    note.evaluate("note => note.scrollIntoView({ block: 'center' })")
    page.evaluate("pass(25)")
    assert 60 < note.bounding_box()["y"] < 760


def test_a_way_to_pause_stays_in_view(open_page):
    page = open_page(tunebook_page([evolve(LONG, title="Air"), LONG]), width=390)
    page.evaluate(BY_HAND)
    play = page.get_by_role("button", name="Play Air")
    pause = page.get_by_role("button", name="Pause Air")
    play.click()
    assert not pause.is_visible()
    page.evaluate("scrollTo(0, 1e6); pass(2)")
    assert 0 < pause.bounding_box()["y"] < 760
    pause.click()
    assert (play.get_attribute("aria-pressed"), pause.is_visible()) == ("false", False)
    play.press("Enter")
    page.keyboard.press("Escape")
    assert play.get_attribute("aria-pressed") == "false"
