import pytest

from tests.formats.read_helpers import (
    chords,
    lengths,
    names,
    played,
    positions,
    reading,
    refusal,
    tune_in,
)


def kern(tokens):
    return "**kern\n*M2/4\n" + tokens.replace(" ", "\n").replace("+", " ") + "\n*-\n"


def read(tokens):
    return tune_in("tune.krn", kern(tokens))


def test_notes():
    tune = read("*e:dor 8e =1 (8.f#L 16gnJ) 8qa 4c+4ee- =2 [2BB-- =3 4BB--]; 4r =4 0ccc =5 3%2d")
    assert names(tune) == "E4 F#4 G4 Eb5 Bbb2 C6 D4"
    assert lengths(tune) == "1/2 3/4 1/4 1 3 8 8/3"
    assert positions(tune).startswith("3/2 0 3/4 1 0")
    assert str(tune.key) == "E dorian"


@pytest.mark.parametrize(
    ("tokens", "expected", "pattern"),
    [
        ("2c =1:|!|: 2d =2:|! 2e ==", "CCDDE", "||: _1 :|| ||: _2 :|| _3"),
        ("*>[A,A,B,B] *>A 2c =1:|!|: *>B 2d ==:|!", "CCDD", "||: A :|| ||: B :||"),
        ("*>[A,A,B,A] *>A 2c =1:|! *>B 2d ==", "CCDC", "||: A :|| Fine || B D.C."),
        ("*>norep[B] *>[I,B,B,B] *>I 2c =1 *>B 2d", "CDDD", "I ||: B :||x3"),
        (
            "*>[A,A1,A,A1,A,A2] *>A 2c =1 *>A1 2d =2:|! *>A2 2e",
            "CDCDCE",
            "||: A [1,2 _2 :|| [3 _3",
        ),
        ("*>[Verse,Refrain,Verse] *>Verse 2c *>Refrain 2d", "CDC", "Verse Fine || Refrain D.C."),
    ],
)
def test_form(tokens, expected, pattern):
    tune = read(tokens)
    assert (played(tune), str(tune.form)) == (expected, pattern)


def test_the_top_of_several_spines_that_split_and_join():
    rows = [
        "**kern **dynam **kern",
        "*M2/4 * *M2/4",
        "2C p 4c",
        ". . 4d",
        "= = =",
        "*^ * *^",
        "2D 2DD f 2g 2e",
        "*v *v * * *",
        "* * *v *v",
        "= = =",
        "2E . 2a",
        "*- *- *-",
    ]
    assert names(tune_in("a.krn", "\n".join(rows).replace(" ", "\t"))) == "C4 D4 G4 A4"


def test_several_pieces_in_one_file():
    found = reading("a.krn", f"!!!OTL: One\n{kern('2c')}!!!OTL: Gr&uuml;n\n{kern('2d')}")
    assert [(tune.title, names(tune)) for tune in found.tunes] == [("One", "C4"), ("Grün", "D4")]


def test_faults_are_reported():
    assert "Line 4: '4x'" in refusal("a.krn", kern("4c 4x"))
    assert "'B'" in refusal("a.krn", kern("*>[A,B] *>A 4c"))
    assert "cut short" in reading("a.krn", "**kern\n*C:\n4c\n").guessed[0].why


def table(*rows):
    return "\n".join(rows).replace(" ", "\t").replace("~", " ")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["*^", "2c 4g", ". 4a", "*v *v"], "G4 A4"),
        (["*^", "2g 2c", "= =", "2ryy 2d", "*v *v"], "G4 D4"),
        (["*^", "2g 2c", "*- *", "=", "2d"], "G4 D4"),
        (["*^", "2c 2e", "= =", "* *^", "2d 2f 2a", "*v *v *v"], "E4 A4"),
        (["*+", "* **dynam", "2g p", "*x *x", "f 2a", "*- *"], "G4 A4"),
    ],
)
def test_a_split_spine_gives_its_top_line(rows, expected):
    text = table("**kern", "*M2/4", "2b", "=", *rows, "=", "2b", "*-")
    assert names(tune_in("a.krn", text)) == f"B4 {expected} B4"


def test_longs_maximas_and_a_chord_with_a_grace_note():
    assert lengths(read("00c 00.d 000e 1%4f 4g+8qa")) == "16 24 32 16 1"


SONG = table(
    "**kern **silbe **text **kern **mxhm",
    "*Ivox * * *Iflt *",
    "*M2/4 * * *M2/4 *",
    "4C Gru\\3- one 4ee C~major",
    "[4D -ne two 4ff .",
    "= = = = =",
    "2D] | . 4gg B-~dominant/D",
    ". . . 4aa A~minor-seventh",
    "= = = = =",
    "2E Au . 2gg .",
    ". . . . F#~diminished",
    "*- *- *- *- *-",
)


def test_the_spine_with_the_words_is_the_melody_and_keeps_them_and_the_chords():
    tune = tune_in("a.krn", SONG)
    assert (names(tune), tune.words) == ("C3 D3 E3", (("Grü-", "ne", "Au"), ("one", "two", "")))
    assert chords(tune) == [(0, "C", "0"), (1, "Bb7/D", "1"), (1, "Am7", "2"), (2, "F#dim", "1")]


def test_parts_count_from_the_top_of_the_score():
    tune = tune_in("a.krn", SONG, part="flute")
    assert [(part.name, part.is_melody) for part in tune.parts] == [
        ("flute", True),
        ("voice", False),
    ]
    assert (names(tune), tune.words) == ("E5 F5 G5 A5 G5", ())


def test_stray_spaces_and_tabs_between_columns_change_nothing():
    assert tune_in("a.krn", SONG.replace("\t", " \t\t")) == tune_in("a.krn", SONG)
