"""A tune's parts have one set of names, wherever they are shown."""

import re
from xml.etree import ElementTree

import pytest
from attrs import evolve

import bagana
from bagana.core.form.analysis import later_pickups
from bagana.core.form.parted_form import untied
from bagana.formats.notation.outlines import outline_bars
from bagana.formats.stored.tune_table import tune_from_table, tune_to_table
from bagana.formats.svg.engraving import engrave
from bagana.formats.svg.writer import svg_text
from bagana.report.tune_words import form_words, part_spans

FIRST = "d2fd AdfA|Bege cAFA|dfaf gfeg|"
SECOND = "afdf a2ba|bgeg b2c'b|fada bgeg|"
REEL = f"A2|:{FIRST}[1 fdBd e2A2:|[2 fdBd d2||fg|:{SECOND}fedc B2fg:|"


def read(folder, body, header=""):
    (folder / "in.abc").write_text(f"X:1\nT:Synthetic\nM:4/4\nL:1/8\n{header}K:D\n{body}\n")
    return bagana.read(folder / "in.abc").tunes[0]


def written(tune, path):
    return bagana.write(tune, path, force=True)[0].read_text()


def names_everywhere(tune, folder):
    """The names on each score and on the buttons, which must agree, and which the words tell."""
    names = [span.name for span in part_spans(tune)]
    assert re.findall(r'"\^\[(.*?)\]"', written(tune, folder / "t.abc")) == names
    assert re.findall("<rehearsal>(.*?)<", written(tune, folder / "t.musicxml")) == names
    assert re.findall(r'font-weight="bold"[^>]*>([^\d<][^<]*)<', svg_text(tune)) == names
    told = [line for line in form_words(tune) if not line.startswith("Played")]
    assert re.findall(r"\b[A-Z]\w*", " ".join(told)) == names
    assert bagana.inspect(tune).to_json()["tunes"][0]["form"] == form_words(tune)
    copies = (bagana.read(folder / name).tunes[0] for name in ("t.abc", "t.musicxml"))
    for copy in (*copies, tune_from_table(tune_to_table(tune))):
        assert part_spans(copy) == part_spans(tune)
    return names


@pytest.mark.parametrize(
    ("body", "names"),
    [
        (REEL, "A B"),
        (f"A2|\nP:X\n|:{FIRST}[1 d8:|[2 d8||\nP:C\n{SECOND * 6}", "X C"),
        (f"|:A2|[P:B]{FIRST}d6:|\nP:A\n{SECOND}", "B A"),
        (f"{FIRST}|\nP:B\n{SECOND}", "A B"),
    ],
)
def test_a_tune_has_the_names_of_its_file_or_else_the_letters_found(tmp_path, body, names):
    tune = read(tmp_path, body)
    assert names_everywhere(tune, tmp_path) == names.split()
    [scored] = bagana.score(tune, key="E").pieces
    assert names_everywhere(scored.tune, tmp_path) == names.split()


def test_a_piece_has_the_names_of_its_templates_segments(tmp_path):
    tune = bagana.generate(template="yibelahala", seed=1).piece.tune
    assert names_everywhere(tune, tmp_path) == ["A1", "A2", "A1", "A3", "A2"]
    assert form_words(tune) == ["A1 A2 in bars 1–4, twice", "A1 A3 A2 in bars 5–10, once"]


def test_numbered_names_stay_whole_in_a_template(tmp_path):
    tune = read(tmp_path, f"P:Part 1\n|:{FIRST}:|\nP:Part 2\n|:{SECOND}:|")
    [path] = bagana.write(bagana.inspect(tune), tmp_path / "t.toml")
    assert [span.name for span in part_spans(bagana.read(path).tunes[0])] == ["Part_1", "Part_2"]


def test_names_outlast_the_untying_of_a_note(tmp_path):
    tune = read(tmp_path, f"A2|\nP:B\n{FIRST}|\nP:C\n{SECOND}|\nP:B\n{FIRST}|")
    edited = evolve(tune, form=untied(tune.form, tune.rhythm, [2]))
    assert edited.form != tune.form
    assert part_spans(edited) == part_spans(tune) == [("B", 0, 3), ("C", 4, 6), ("B", 7, 9)]


def test_rehearsal_marks_name_the_parts(tmp_path):
    text = written(read(tmp_path, REEL), tmp_path / "t.musicxml")
    text = text.replace("bagana-record", "other").replace("l>A<", "l>Verse<")
    (tmp_path / "t.musicxml").write_text(text.replace("l>B<", "l>Chorus<"))
    [tune] = bagana.read(tmp_path / "t.musicxml").tunes
    assert part_spans(tune) == [("Verse", 0, 5), ("Chorus", 6, 9)]
    assert not any("rehearsal" in each for each in tune.left_out)


def test_the_order_of_parts_in_abc_uses_the_same_letters(tmp_path):
    tune = read(tmp_path, f"P:C\n{FIRST}|\nP:A\n{SECOND}|\nP:B\n{FIRST[10:]}|", "P:CABC\n")
    assert re.findall("(?m)^P:(.*)", written(tune, tmp_path / "t.abc")) == ["CABC", *"CAB"]


def test_a_pickup_is_outlined_with_the_bar_that_it_leads_into(tmp_path):
    tune = read(tmp_path, REEL)
    assert part_spans(tune) == [("A", 0, 5), ("B", 6, 9)]
    outlines, holders = [], []
    for line in engrave(tune).lines:
        root = ElementTree.fromstring(line.body)
        bars = [(int(e.get("x")), int(e.get("data-bar"))) for e in root.iterfind(".//*[@data-bar]")]
        outlines += (bar for _, bar in bars)
        for head in root.iterfind(".//*[@data-note]"):
            holders.append(max(bar for bar in bars if bar[0] < int(head.get("x")))[1])
    assert outlines == [0, 1, 2, 3, 4, 5, 6, 6, 7, 8, 9]
    assert list(outline_bars(tune)) == holders
    [(bar, pickup)] = later_pickups(tune.form, tune.rhythm, tune.notes).items()
    assert [holders[note] for note in pickup] == [bar, bar]


def test_a_last_line_reaches_the_margin_unless_it_has_little_on_it(tmp_path):
    *_, before, last = engrave(read(tmp_path, f"|:{FIRST}d8:||:dfaf gfeg|dfaf gfeg:|")).lines
    assert last.right == pytest.approx(before.right, abs=5)
    [lone] = engrave(read(tmp_path, "d4 A4|d8|]")).lines
    assert lone.right < before.right / 2
