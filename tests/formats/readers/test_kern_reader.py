import pytest

from tests.formats.readers.read_helpers import (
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
        ("2c =1:|!|: 2d =2:|! 2e ==", "CCDDE", "||: A :|| ||: B :|| C"),
        ("*>[A,A,B,B] *>A 2c =1:|!|: *>B 2d ==:|!", "CCDD", "||: A :|| ||: B :||"),
        ("*>[A,A,B,A] *>A 2c =1:|! *>B 2d ==", "CCDC", "||: A :|| Fine || B D.C."),
        ("*>norep[B] *>[I,B,B,B] *>I 2c =1 *>B 2d", "CDDD", "I ||: B :||x3"),
        (
            "*>[A,A1,A,A1,A,A2] *>A 2c =1 *>A1 2d =2:|! *>A2 2e",
            "CDCDCE",
            "||: A [1,2 A1 :|| [3 A2",
        ),
        ("*>[Verse,Refrain,Verse] *>Verse 2c *>Refrain 2d", "CDC", "Verse Fine || Refrain D.C."),
    ],
)
def test_form(tokens, expected, pattern):
    tune = read(tokens)
    assert (played(tune), str(tune.form)) == (expected, pattern)


def test_the_top_of_several_spines_that_split_and_join():
    rows = [
        "**kern **text **kern",
        "*M2/4 * *M2/4",
        "2C la 4c",
        ". . 4d",
        "= = =",
        "*^ * *^",
        "2D 2DD li 2g 2e",
        "*v *v * * *",
        "* * *v *v",
        "= = =",
        "2E lo 2a",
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
