"""The page by keyboard alone, by touch on a phone, and in the dark."""

from tests.editor.browsing import by_bar, changed_bars

_CONTRASTS = """selectors => selectors.map(selector => {
  const brush = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const light = colour => {
    brush.fillStyle = colour;
    brush.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...brush.getImageData(0, 0, 1, 1).data].map(value => (value / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const element = document.querySelector(selector), look = getComputedStyle(element);
  let ground = element;
  while (getComputedStyle(ground).backgroundColor.endsWith(", 0)")) ground = ground.parentElement;
  const ink = light(element.closest("svg") ? look.fill : look.color);
  const paper = light(getComputedStyle(ground).backgroundColor);
  return [paper, Math.max(ink, paper) / Math.min(ink, paper)];
})"""


def tab_to(tab, name, key="Tab"):
    for _ in range(60):
        if tab.page.evaluate("document.activeElement.id") == name:
            return
        tab.page.keyboard.press(key)
    raise AssertionError(f"The keyboard does not reach {name}.")


def test_by_keyboard_alone(start, visit, reel_style):
    tab = visit(start(style=reel_style))
    tab_to(tab, "take-1")
    tab.press("Enter")
    old = tab.tune
    tab.press("Space")
    assert tab.heard(1)[0] == (old.pitches[0].midi,)
    tab.press("Space", *["PageDown"] * 3, "Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowLeft")
    assert tab.selected == [3, 4]
    tab.press("Enter", "2")
    assert tab.count(".idea:nth-child(2) .player [aria-pressed=true]") == 1
    tab.press("Enter")
    redone = tab.tune
    assert changed_bars(old, redone) in ({3}, {4}, {3, 4})

    tab.press("Escape", "ArrowRight", "b", "ArrowUp", "-", "l")
    assert by_bar(tab.tune)[1][0][0][:-1] == "C"
    assert tab.texts("#said") == [f"{tab.tune.pitches[0]}, Bar 1, locked"]
    tab.press("Control+z", "Control+z", "Control+Shift+z")
    assert (by_bar(tab.tune)[1][0][0][:-1], tab.count(".mark.lock")) == ("C", 0)
    tab_to(tab, "keep", "Shift+Tab")
    tab.press("Enter")
    tab_to(tab, "download")
    with tab.page.expect_download() as download:
        tab.press("Enter")
    assert download.value.suggested_filename == "Reel-2.abc"
    names = tab.page.locator("body").aria_snapshot().splitlines()
    buttons = [line.strip() for line in names if line.strip().startswith("- button")]
    assert len(set(buttons)) == len(buttons)
    assert all('"' in button for button in buttons)


def test_by_touch_on_a_phone_in_the_dark(start, visit, reel_style):
    phone = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
    tab = visit(start(style=reel_style), color_scheme="dark", **phone)

    def tap(name):
        box = tab.button(name).bounding_box()
        assert box["height"] >= 44 and box["width"] >= 32
        tab.button(name).tap()
        tab.settle()
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 390

    assert tab.page.locator(".choice svg").first.bounding_box()["y"] < 300
    tap(tab.page.get_attribute("#take-0", "aria-label"))
    old = tab.tune
    for bar in (5, 7):
        tab.page.touchscreen.tap(*tab.point(bar))
    assert tab.selected == [5, 6, 7]
    tap("Other ideas")
    tap("Play idea 4")
    tab.heard(1)
    shown = ["#score [data-note]", ".idea [data-note]", ".take", "#tray h2", "#more", "#shelf p"]
    for _, contrast in tab.page.evaluate(_CONTRASTS, shown):
        assert contrast >= 4.5
    assert tab.page.evaluate(_CONTRASTS, ["#score"])[0][0] < 0.1
    tap("Take idea 4")
    redone = tab.tune
    assert set() < changed_bars(old, redone) <= {5, 6, 7}

    for _ in range(2):
        tab.page.touchscreen.tap(*tab.point(1))
    tap("Lower")
    assert changed_bars(redone, tab.tune) == {1}
    tap("Undo")
    assert tab.tune == redone
