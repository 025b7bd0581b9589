"""Playing, looping and the keys around them, in Chromium. The audio clock is moved by hand."""

from itertools import pairwise

import pytest

from tests.editor.browsing import changed_bars, midi_of
from tests.report.browsing import BY_HAND

PLAY, SOUNDING = "#score .player button", ".player [aria-pressed=true]"
# As BY_HAND's list, in MIDI numbers, without the notes that were called off before their time.
_EARS = """() => {
  const { connect } = AudioNode.prototype, strokes = [];
  AudioNode.prototype.connect = function (next) { return connect.call(this, this.next = next); };
  AudioNode.prototype.disconnect = function () { this.isOff = true; };
  OscillatorNode.prototype.start = function (when) {
    const midi = Math.round(69 + 12 * Math.log2(this.frequency.value / 440));
    if (strokes.at(-1)?.fade === this.next.next) return;
    strokes.push({ fade: this.next.next, midi, when });
  };
  window.heard = () => strokes
    .filter(({ fade, when }) => !fade.isOff && when < fade.context.currentTime)
    .map(({ midi, when }) => [midi, +(when - strokes[0].when).toFixed(2)]);
}"""
LETTERS = dict(zip((60, 62, 64, 65, 67, 69, 71, 72), "CDEFGABc", strict=True))


def by_hand(tab):
    tab.page.evaluate(BY_HAND)
    tab.page.evaluate(_EARS)
    return tab


def after(tab, seconds):
    """All that has been heard, so much later."""
    return [tuple(note) for note in tab.page.evaluate(f"pass({seconds}), heard()")]


def lit(tab):
    return tab.page.locator("#score .sounding").get_attribute("data-note")


def banded(tab):
    script = "bands => bands.map(band => +band.previousSibling.dataset.bar)"
    return sorted(set(tab.page.locator(".loop-band").evaluate_all(script)))


@pytest.fixture
def looping(tab):
    """Bars 5 to 8 have just begun, at a bar a second."""
    tab.enter("Tempo", "240")
    by_hand(tab).select(5, 8)
    tab.click("Loop")
    tab.page.click(PLAY)
    return tab


def lap_of(tune, lap):
    """Bars 5 to 8, as they are heard on that lap."""
    notes, time = [], 0
    for pitch, timing in zip(tune.pitches, tune.rhythm, strict=True):
        if 4 <= time < 8:
            notes.append((pitch.midi, pytest.approx(time - 4 + 4 * lap, abs=0.011)))
        time += float(timing.duration) / 4
    return notes


def test_a_loop_keeps_its_range_and_its_place_through_edits(looping):
    tab, old = looping, looping.tune
    after(tab, 1.25)
    tab.select_note(len(midi_of(old, 1, 7)))
    tab.click("Higher")
    assert changed_bars(old, tab.tune) == {8}
    assert after(tab, 6.75) == lap_of(tab.tune, 0) + lap_of(tab.tune, 1)
    assert (banded(tab), tab.button("Loop 5–8").count()) == ([5, 6, 7, 8], 1)

    after(tab, 2.5)
    tab.press("Space")
    paused_at = lit(tab)
    tab.enter("Tempo", "120")
    assert (lit(tab), tab.count(SOUNDING)) == (paused_at, 0)
    tab.page.click(PLAY)
    assert (lit(tab), tab.count(SOUNDING)) == (paused_at, 1)


def test_an_idea_takes_its_turn_in_the_loop(looping):
    tab, old = looping, looping.tune
    tab.select(7, 8)
    tab.click("Suggest other ideas")
    after(tab, 1.25)
    tab.press("2")
    after(tab, 3.5)
    tab.press("Enter")
    taken = tab.tune
    assert changed_bars(old, taken)
    after(tab, 4)
    tab.click("Suggest other ideas")
    tab.press("3")
    after(tab, 0.5)
    tab.press("Escape")
    assert after(tab, 2.75) == [note for lap in range(3) for note in lap_of(taken, lap)]


def test_a_loop_is_moved_and_ended_by_its_buttons(looping):
    tab = looping
    assert not tab.page.is_visible("#move-loop")
    tab.select(11, 12)
    tab.click("Loop bars 11–12 instead")
    assert banded(tab) == [11, 12]
    tab.click("Loop 11–12")
    assert (banded(tab), tab.button("Loop").get_attribute("aria-pressed")) == ([], "false")
    assert tuple(midi for midi, _ in after(tab, 4))[-9:] == midi_of(tab.tune, 11, 14)[-9:]
    tab.click("Loop")
    tab.open(tab.page.url)
    assert banded(tab) == [11, 12]
    tab.click("Make a copy")
    assert banded(tab) == []


PICKUPS = "|: C | DEF | GA :: B | cBA | GF :|"
ENDINGS = "|: CDE |1 FGA :|2 Bc |: D | EFG |1 ABc :|2 C3 |]"


@pytest.mark.parametrize(
    ("music", "bars", "beats"),
    [
        (PICKUPS, (2, 2), "GA-GA-G"),
        (PICKUPS, (1, 2), "CDEFGACDEFGAC"),
        (PICKUPS, (1, 1), "CDEFDEFD"),
        (PICKUPS, (4, 4), "GF-GF-G"),
        (PICKUPS, (0, 0), "C--C--C"),
        ("C | DEF | G3 |]", None, "CDEFG-CDEFG-C"),
        ("|: C | DEF | GA :| cBA | G3 |]", None, "CDEFGACDEFGA-cBAG-CD"),
        (ENDINGS, (1, 3), "CDEFGACDEBc-CDEF"),
        (ENDINGS, (2, 3), "FGABc-FGAB"),
        (ENDINGS, None, "CDEFGACDEBcDEFGABcEFGC--CDEF"),
    ],
)
def test_each_lap_is_whole_bars_long(start, visit, tmp_path, music, bars, beats):
    """`beats` has the note that starts on each beat, if any."""
    (path := tmp_path / "waltz.abc").write_text(f"X:1\nM:3/4\nL:1/4\nQ:1/4=60\nK:C\n{music}\n")
    tab = by_hand(visit(start(path)))
    if bars:
        tab.select(*bars)
    tab.click("Loop")
    tab.page.click(PLAY)
    heard = {time: LETTERS[midi] for midi, time in after(tab, len(beats))}
    assert heard == {beat: letter for beat, letter in enumerate(beats) if letter != "-"}


def test_the_speed_is_for_the_tune_and_its_ideas_alone(tab):
    def first_beat(play):
        before = len(after(tab, 5))
        tab.click(play)
        times = [time for _, time in after(tab, 4)[before:]]
        tab.click(play)
        return min(b - a for a, b in pairwise(times))

    tab.enter("Tempo", "120")
    by_hand(tab).choose("#speed", "0.5")
    tab.select(2, 2)
    tab.click("Suggest other ideas")
    assert first_beat("Play idea 1") == pytest.approx(0.5, abs=0.02)
    tab.press("Escape", "Escape")
    tab.click("Vary the tune")
    assert first_beat("Play Variation 1") == pytest.approx(0.25, abs=0.02)


def test_hearing_an_idea_by_its_number_leaves_the_score_where_it_is(start, visit, reel_style):
    tab = by_hand(visit(start(style=reel_style), viewport={"width": 390, "height": 600}))
    tab.page.click("#take-0")
    tab.settle()
    tab.select(5, 8)
    tab.click("Other ideas")
    place = tab.page.evaluate("scrollY")
    for number in "4231":
        tab.press(number)
        after(tab, 2)
        assert tab.count(f".idea:nth-child({number}) {SOUNDING}") == 1
        assert tab.page.evaluate("scrollY") == place
        assert not tab.page.is_visible(".floating-pause")
    tab.page.evaluate("scrollTo(0, 1e6); document.getElementById('tray').scrollTop = 1e6; pass(2)")
    tab.click("Pause idea 1")
    assert not tab.count(SOUNDING)


def test_the_keys_work_after_a_click_on_any_control(tab):
    by_hand(tab).select_note(0)
    controls = [PLAY, "#loop", "#loop", "#surprise", ".player input", "#keep", "#up", "#undo"]
    for note, control in enumerate([*controls, "#restate", "#speed", ".brand"], 1):
        tab.page.click(control)
        if control == "#speed":
            tab.page.select_option(control, "0.5")
        tab.settle()
        after(tab, 0.25)
        was_sounding = tab.count(SOUNDING)
        tab.press("ArrowRight", "Space")
        assert tab.count(f"#score .cursor + * [data-note='{note}']") == 1, control
        assert tab.count(SOUNDING) != was_sounding, control

    tab.page.focus("#loop")
    tab.press("Space", "l")
    assert (tab.count("#loop[aria-pressed=true]"), tab.count(".mark.lock")) == (1, 1)


def test_a_number_plays_its_card_after_the_tune_was_played(tab):
    by_hand(tab).select(3, 4)
    tab.click("Suggest other ideas")
    tab.page.click(PLAY)
    tab.press("3")
    assert tab.count(f".idea:nth-child(3) {SOUNDING}") == 1


def test_r_makes_a_rest_but_not_while_words_are_typed(tab):
    notes = len(tab.tune.notes)
    tab.select_note(1)
    tab.press("r")
    old = tab.tune
    assert len(old.notes) == notes - 1
    tab.select_note(1)
    tab.page.evaluate("document.getElementById('dock').append(document.createElement('textarea'))")
    tab.page.focus("#dock > textarea")
    tab.press("r", "a", "Space", "l", "Control+z")
    assert tab.tune == old
