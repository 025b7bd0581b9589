"""The sheet of fingers alone, read off the page as a pupil would."""

import pytest

import bagana
from tests.report.browsing import printed

# The sheet as text: _ is a line under a sign, and ( ^3 ) a triplet's bracket and number.
READ = """() => [...document.querySelectorAll(".phrase")].map(phrase =>
  [...phrase.querySelectorAll(".bar")].flatMap(bar => [
    ...[...bar.querySelectorAll("small")].map(metre => metre.textContent),
    ...[...bar.querySelectorAll(".group")].map(group => [...group.querySelectorAll("b")].map(cell =>
      (cell.matches(".opens") ? "(" : "")
      + [...cell.querySelectorAll(".sign")].map(sign =>
        (sign.querySelector(".held") ? "-" : "") + sign.textContent
        + "_".repeat(sign.querySelectorAll("u").length)).join(" ")
      + (cell.dataset.tuplet ? `^${cell.dataset.tuplet}` : "")
      + (cell.matches(".closes") ? ")" : "")).join("")),
    ...(bar.matches(".barred") ? ["|"] : []),
  ]).join(" ")).join(" / ")"""


@pytest.fixture
def sheet(open_page, tmp_path):
    def opened(text, *others, width=1100):
        (tmp_path / "song.txt").write_text(text, "utf-8")
        tunes = [*bagana.read(tmp_path / "song.txt").tunes, *others]
        [path] = bagana.write(tunes, tmp_path / "song.html", force=True)
        page = open_page(path.read_text("utf-8"), width)
        page.goto(f"{page.url}#fingers")
        page.locator(".fingers").first.wait_for()
        return page

    return opened


@pytest.mark.parametrize(
    ("typed", "shown", "explained"),
    [
        ("4 2 r 5 | 1 - - 3", "4 2 0 5 | 1 - - 3 |", "0 rest"),
        (
            "metre: 3/4\n4:1/2 | 2:3/2 1:1/2 3:3/4 5:1/4 | 1:4 r:2",
            "4_ | 2· 1_ 3·_5__ | 1 - - | - 0 0 |",
            "4· longer by half",
        ),
        (
            "metre: 2/4\n4:1/3 2:1/3 5:1/3 1 | [3/4] 3:3",
            "(4_2_^35_) 1 | 3/4 3 - - |",
            "play 3 in the time of 2",
        ),
        ("metre: 6/8\n4:1/2 2:1/2 5:1/2 1:3/2", "4_2_5_ 1· |", "4 one quarter note"),
        (
            "[A] 4 2 5 1:1 | r [B] 3 1 5 | 4:3 [C] 2 | 1:4",
            "4 2 5 1 | / 0 3 1 5 | 4 - - / 2 | 1 - - - |",
            "hold a beat",
        ),
        ("4 2 5 1 3 1", "4 2 5 1 3 1 - -", "4 one beat"),
    ],
)
def test_the_rhythm_is_written_and_its_signs_are_explained(sheet, typed, shown, explained):
    page = sheet(typed)
    assert page.evaluate(READ) == shown
    key = page.inner_text(".key")
    assert explained in " ".join(key.split())
    assert ("rest" in key) == ("0" in shown)


def test_the_player_lights_the_finger_that_sounds_past_rests_and_ties(sheet):
    page = sheet("r 4:5 r 2 | r:2 5:2 | 3:4\nwords: one two three four")
    page.locator(".player input").focus()
    lit = page.locator(".fingers .sounding")
    page.keyboard.press("ArrowRight")
    assert (lit.count(), lit.first.inner_text().split()) == (2, ["4", "one"])
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    assert [text.split() for text in lit.all_inner_texts()] == [["3", "four"]]
    finger, word = (lit.locator(part).first.bounding_box() for part in (".sign", "i"))
    assert word["x"] == finger["x"] and word["y"] > finger["y"]


def test_a_mixed_set_opens_and_prints_as_fingers_where_it_has_them(sheet, tmp_path):
    (tmp_path / "air.abc").write_text('X:1\nT:Air\nM:4/4\nL:1/4\nK:C\n"Am7"CDEF | G4 |\n')
    song = "metre: 3/4\ntempo: 84\n||: 4 2 r | [1 5:3 :|| [2 1:3 |"
    page = sheet(song, *bagana.read(tmp_path / "air.abc").tunes)
    page.reload()
    [text] = printed(page)
    assert "3/4 · 84 beats a minute" in text and "4 2 0" in text and "Am7" in text
    assert text.index("1st time") < text.index("Go back and repeat") < text.index("2nd time")
    assert "= 84" not in text


def test_a_long_bar_fits_a_phone(sheet):
    page = sheet("metre: 16/4\n" + "4:1/2 2:1/2 5 " * 8, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".fingers .heads").count() == 24
