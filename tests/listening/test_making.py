"""`bagana listen`: which tunes meet, and that the page cannot tell which is real."""

import json
from pathlib import Path

import pytest
from attrs import evolve

import bagana
from tests.report.browsing import BY_HAND
from tests.synthetic import reels

# Eight bars, twice, with all that a file can put on a tune.
DRESSED = """X:1
T:Secret Title
C:Secret Composer
M:C
L:1/8
Q:1/4=60
K:Bb
|:"Bb"!trill!B,2{C}DF (B2F2)|"^secret"G2z2 F2D2|E2G2 c2BA|B4 F4|
w:se-cret words
G2B2 e2dc|d2B2 F2D2|E2C2 F2A,2|B,6 z2:|
"""
UNDRESSED = "X:1\nM:4/4\nL:1/8\nQ:1/4=60\nK:E\n" + 2 * (
    "e2gb e'2b2|c'2z2 b2g2|a2c'2 f'2e'd'|e'4 b4|c'2e'2 a'2g'f'|g'2e'2 b2g2|a2f2 b2d2|e6 z2|"
)


@pytest.fixture(scope="module")
def style():
    return bagana.train(reels(6)).style


@pytest.fixture(scope="module")
def made(style):
    return bagana.listen(reels(3, seed=100), style=style, count=3, seed=1)


def page_of(test, path):
    return bagana.write(test, path)[0].read_text(encoding="utf-8")


def read(text, path):
    path.write_text(text)
    return bagana.read(path).tunes[0]


def test_a_real_tune_keeps_only_what_is_heard_and_gets_a_partner_like_it(style, tmp_path):
    dressed, undressed = (
        bagana.listen(read(text, tmp_path / "tune.abc"), style=style, seed=1)
        for text in (DRESSED, UNDRESSED)
    )
    [pair] = dressed.pairs
    assert pair.real == undressed.pairs[0].real
    assert [str(pitch) for pitch in pair.real.pitches[:4]] == ["D4", "F#4", "A4", "D5"]
    assert "secret" not in page_of(dressed, tmp_path / "test.html").lower()
    # Sixteen bars of 4/4, where the style's own tunes have thirty-two.
    assert 56 <= sum(timing.duration + timing.rest_after for timing in pair.new.rhythm) <= 72
    music = {name: getattr(pair.real, name) for name in ("form", "notes", "rhythm", "key")}
    assert (evolve(pair.new, **music), str(pair.new.key)) == (pair.real, "D major")


def test_the_page_is_the_same_whichever_tune_is_real(made, tmp_path):
    pair = made.pairs[0]
    side = "a" if pair.real_side == "b" else "b"
    swapped = evolve(pair, real=pair.new, new=pair.real, real_side=side, title="?", command="?")
    one = page_of(evolve(made, pairs=(pair,)), tmp_path / "one.html")
    assert one == page_of(evolve(made, pairs=(swapped,), seed=2), tmp_path / "other.html")


def test_a_seed_repeats_the_tunes_but_not_their_sides(style):
    real = reels(1, seed=100)
    pairs = [bagana.listen(real, style=style, seed=1).pairs[0]]
    while len(pairs) < 30 and pairs[-1].real_side == pairs[0].real_side:
        pairs += bagana.listen(real, style=style, seed=1).pairs
    assert pairs[-1].real_side != pairs[0].real_side and pairs[-1].id != pairs[0].id
    assert pairs[-1].new == pairs[0].new


def test_tunes_that_would_make_it_unfair_are_skipped_and_named(style, tmp_path):
    learned, other, fresh = *reels(2), *reels(1, seed=100)
    unfair = {
        "The style learned it": evolve(learned, key=bagana.Key.parse("G")),
        "variant of it, Synthetic reel 002": evolve(
            other, notes=(bagana.Degree(9), *other.notes[1:])
        ),
        "bagana made it": bagana.generate(style=style, seed=1).piece.tune,
        "much the same tune as Synthetic reel 101": evolve(fresh, title="Twice"),
        "no tune in dorian": evolve(fresh, key=bagana.Key.parse("D dorian")),
        "no tune in 3/4": read("X:1\nM:3/4\nL:1/4\nK:D\nDEF|GAB|AFE|D3|", tmp_path / "a.abc"),
        "bars are not all alike": read(DRESSED.replace("B4 F4", "B4 F2"), tmp_path / "b.abc"),
    }
    test = bagana.listen(fresh, unfair.values(), style=style, seed=1)
    assert [pair.title for pair in test.pairs] == [fresh.title]
    assert "1 of 10 pairs" in test.notices[0].why
    for why, tune in unfair.items():
        [notice] = [notice for notice in test.skipped if why in notice.why]
        assert notice.where == (tune.origin or tune.title)


def test_a_test_that_cannot_be_fair_is_refused(style):
    for options, why in (
        ({"style": style}, "real tunes that the style did not learn"),
        ({"style": style.shareable()}, "no telling which tunes it learned"),
        ({}, "has learned whole tunes"),
        ({"count": 0}, "1 pair or more"),
        ({"count": 51}, "the limit is 50"),
    ):
        with pytest.raises(bagana.InputError, match=why):
            bagana.listen(reels(2), **options)


def test_an_earlier_tests_key_is_never_lost(style, run):
    bagana.write(style, "style.json")
    Path("real.abc").write_text(DRESSED)
    command = "listen", "real.abc", "--style", "style.json"
    assert "Keep test.key.json to yourself" in run(*command)[2]
    first = Path("test.key.json").read_text()
    Path("test.html").unlink()
    assert "test.key.json exists" in run(*command)[2]
    status, printed, said = run(*command, "--force", "--json")
    assert (status, "another test's key" in said) == (0, True)
    assert json.loads(printed)["test"] == json.loads(Path("test.key.json").read_text())["test"]
    assert [path.read_text() for path in Path().glob("test.old-*.key.json")] == [first]


def test_a_listener_on_a_phone_answers_by_keyboard_alone(made, open_page, tmp_path):
    page = open_page(page_of(made, tmp_path / "test.html"), width=360)

    def press(keys):
        for key in keys.split():
            page.keyboard.press(key)

    def real_comes_first():
        form = page.locator(".pair:visible")
        [pair] = [pair for pair in made.pairs if pair.id == form.get_attribute("data-pair")]
        return form.locator(".card").first.get_attribute("data-side") == pair.real_side

    page.evaluate(BY_HAND)
    press("Tab Space")
    assert page.locator(".score svg:visible").count()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    # In two pairs, the real tune is picked and given 5, and the new one 2.
    for _ in range(2):
        five, two = "Space" + " ArrowRight" * 4, "Space ArrowRight"
        first, second, pick = (five, two, "Space") if real_comes_first() else (two, five, two)
        press("Tab Enter")
        assert page.get_by_role("button", name="Play Tune 1", pressed=True).count() == 1
        press(f"Tab Tab {first} Tab Tab Tab {second} Tab {pick} Tab Tab Enter")
    assert page.evaluate("struck.length")
    third = page.locator(".pair:visible").get_attribute("data-pair")
    page.reload()
    assert page.locator(".pair:visible").get_attribute("data-pair") == third
    assert "2 of 3" in page.locator("#progress").inner_text()
    with page.expect_download() as saving:
        press("Tab " * 9 + "Space Tab Enter Tab Enter")
    saving.value.save_as(tmp_path / "answers.json")
    pooled = bagana.pool_answers(tmp_path / "answers.json")
    assert (pooled.answers, pooled.known, pooled.told_apart.value) == (2, 1, 1)
    assert (pooled.real_liking.value, pooled.new_liking.value) == (5, 2)

    page.on("dialog", lambda dialog: dialog.accept())
    with page.expect_navigation():
        page.get_by_role("button", name="Start again").press("Enter")
    assert "0 of 3" in page.locator("#progress").inner_text()
    firsts, sides = set(), set()
    for _ in range(30):
        firsts.add(page.locator(".pair:visible").get_attribute("data-pair"))
        sides.add(page.locator(".card").first.get_attribute("data-side"))
        if len(firsts) > 1 and len(sides) > 1:
            break
        page.evaluate("localStorage.clear()")
        page.reload()
    else:
        pytest.fail("Every listener gets the same order.")
