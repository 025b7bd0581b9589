import io
import zipfile

import pytest

import bagana
from tests.formats.readers.read_helpers import (
    lengths,
    musicxml,
    names,
    played,
    positions,
    reading,
    refusal,
    tune_in,
)
from tests.formats.readers.read_helpers import xml_note as note

C, D, E, F = (note(f"{letter}4", 2) for letter in "CDEF")
OPEN = '<barline location="left"><repeat direction="forward"/></barline>'
CLOSE = '<barline location="right"><repeat direction="backward"/></barline>'
LOWER = "<voice>2</voice><staff>2</staff>"
BACK = "<backup><duration>2</duration></backup>"


def ending(number, music, closes=False):
    repeat = '<repeat direction="backward"/>' * closes
    return (
        f'<barline location="left"><ending number="{number}" type="start"/></barline>{music}'
        f'<barline location="right"><ending number="{number}" type="stop"/>{repeat}</barline>'
    )


def sound(attribute):
    return f"<sound {attribute}/>"


def shown(what):
    what = what if what.startswith("<") else f"<words>{what}</words>"
    return f"<direction><direction-type>{what}</direction-type></direction>"


def read(*parts, **options):
    return tune_in("score.musicxml", musicxml(*parts, **options))


@pytest.mark.parametrize(
    ("measures", "expected"),
    [
        ([C, D + CLOSE, E + CLOSE], "CDCDEE"),
        ([C, OPEN + D + CLOSE, E], "CDDE"),
        ([OPEN + C, ending("1,3", D, True), ending("2", E, True), ending("4", F)], "CDCECDCF"),
        ([C, ending("1", D, True), ending("2", E), F + CLOSE], "CDCEFF"),
        ([C, ending("1", D, True), E], "CDCE"),
        ([OPEN + C + shown("3x") + CLOSE], "CCC"),
        ([C, sound('segno="s"') + D + sound('fine="yes"'), E + sound('dalsegno="s"')], "CDED"),
        (
            [C + sound('tocoda="c"'), D + sound('dacapo="yes"'), sound('coda="c"') + E],
            "CDCE",
        ),
        ([shown("Fine") + C + CLOSE, shown("D.C. al Fine") + D], "CCDC"),
        (
            [C, shown("<segno/>") + D + shown("To Coda"), E + shown("D.S."), shown("<coda/>") + F],
            "CDEDF",
        ),
    ],
)
def test_played_order(measures, expected):
    assert played(read(measures)) == expected


def test_ties_chords_graces_cues_and_rests():
    grace = "<note><grace/><pitch><step>B</step><octave>5</octave></pitch></note>"
    tune = read(
        [
            note("G4"),
            grace
            + note("C4")
            + note("E4", before="<chord/>")
            + note("D4", after='<tie type="start"/>'),
            note("D4", after='<tie type="stop"/>') + note("A5", before="<cue/>"),
            '<note><rest measure="yes"/><duration>2</duration><type>whole</type></note>',
            F,
        ]
    )
    assert (names(tune), lengths(tune), positions(tune)) == ("G4 E4 D4 F4", "1 1 2 2", "1 0 1 0")
    assert tune.rhythm[2].rest_after == 3


@pytest.mark.parametrize(
    "oddity", ["<stem>odd</stem>", "<lyric/>", "<notations><new/></notations>", "<!-- <beam> -->"]
)
def test_odd_engraving_loses_no_note(oddity):
    assert (
        names(read([C, note("D4", 2, after=oddity), note("E4", 2, after="<beam/>")])) == "C4 D4 E4"
    )


def test_the_top_voice_keeps_its_rests():
    def voice(number, name, staff=1):
        return note(name, 2, after=f"<voice>{number}</voice><staff>{staff}</staff>")

    bars = [
        BACK.join([voice(1, top), voice(2, "C4"), voice(5, "C2", 2)]) for top in ("G4", "r-", "A4")
    ]
    assert names(read(bars)) == "G4 A4"


def test_the_melody_is_the_soprano_or_else_the_highest_part():
    parts = [note("C3", 2)] * 2, [note("C6", 2)] * 2, [note("C5", 2)] * 2
    assert names(read(*parts)) == "C6 C6"
    assert names(read(*parts, names=["Bass", "Flute", "Soprano"])) == "C5 C5"


def test_a_return_in_the_first_part_holds_for_all():
    low = [note("C3", 2) + sound('fine="yes"'), note("C3", 2) + sound('dacapo="yes"')]
    assert played(read(low, [E, F])) == "EFE"


def test_a_missing_mode_is_estimated_and_reported():
    found = reading(
        "a.xml",
        musicxml([note("A4", 2), note("C5") + note("E5"), note("A4", 2)], key="<fifths>0</fifths>"),
    )
    assert str(found.tunes[0].key) == "A minor"
    assert "estimated A minor" in found.guessed[0].why
    assert str(read([D], key="<fifths>2</fifths><mode>dorian</mode>").key) == "E dorian"


def test_zipped_utf16_and_timewise_scores_read_alike():
    text = musicxml([C, D + CLOSE])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/container.xml", '<rootfile full-path="b/score.xml"/>')
        archive.writestr("a.xml", "<other/>")
        archive.writestr("b/score.xml", text)
    timewise = (
        text.replace("partwise", "timewise")
        .replace('<part id="P0">', "")
        .replace("</part><", "<")
        .replace("</measure>", "</part></measure>")
        .replace('number="1">', 'number="1"><part id="P0">')
        .replace('number="2">', 'number="2"><part id="P0">')
    )
    utf16 = ('<?xml version="1.0" encoding="UTF-16"?>' + text).encode("utf-16")
    for name, content in (("a.mxl", packed.getvalue()), ("a.xml", timewise), ("a.xml", utf16)):
        assert played(tune_in(name, content)) == "CDCD"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            musicxml([C, D.replace("<octave>", "<alter>0.5</alter><octave>")]),
            "Measure 2 has a quarter",
        ),
        (musicxml([C, note("H4", 2)]), "Measure 2"),
        (musicxml([C, note("H4", 2) + BACK + note("C3", 2, after=LOWER)]), "Measure 2"),
        ("<opus/>", "not a MusicXML score"),
    ],
)
def test_refusals_name_the_cause(text, said):
    assert said in refusal("score.xml", text)


@pytest.mark.parametrize("part_list", ["", '<part-list><score-part id="P"/></part-list>'])
def test_a_bare_score_needs_no_part_names_or_measure_numbers(tmp_path, part_list):
    pitch = "<note><pitch><step>{}</step><octave>4</octave></pitch><duration>1</duration></note>"
    bar = "<attributes><divisions>1</divisions></attributes>" + "".join(map(pitch.format, "CEG"))
    path = tmp_path / "bare.xml"
    path.write_text(
        f'<score-partwise>{part_list}<part id="P"><measure>{bar}</measure></part></score-partwise>'
    )
    assert [pitch.midi for pitch in bagana.read(path).tunes[0].pitches] == [60, 64, 67]
