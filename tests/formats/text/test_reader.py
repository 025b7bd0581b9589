import pytest

import bagana
from bagana.core.errors import InputError
from bagana.formats.text import notes as typed_notes
from bagana.formats.text.alphabet import Alphabet
from tests.formats.read_helpers import lengths, names, positions, reading, refusal, tune_in

SONGS = [(4, 2, 4, 5, 1), (2, 3, 1, 2)]


def read_typed(text):
    return typed_notes.read_typed(text, Alphabet()).tunes[0]


def notes_in(content, name="songs.csv", **options):
    found = reading(name, content, **options)
    assert not found.skipped
    return [tune.notes for tune in found.tunes]


@pytest.mark.parametrize(
    "content",
    [
        "4 2 4 5 1\n2 3 1 2",
        "\ufeff4,2,4,5,1\r\n\r\n2,3,1,2,\r\n,,,,\r\n",
        "4;2';4;5;1\r2′;3;1;2’".encode("utf-16"),
        "Café\t4\t2´\t4\t5\t1\nDeux\t2\t3\t1\t2".encode("cp1252"),
        "4 2´ 4 5 1\n2 3 1 2",
        "42451\n2'312",
        "4-2-4-5-1\n2-3-1-2",
        "4\u00a02 | 4 5 1  # a comment\n# another\n2 3 1 2",
        "Songs collected in 2019\n\nSong 1\n4 2 4 5 1\nSong 2\n2 3 1 2",
        "Song #1: 4 2 4 5 1\nSource: a field recording\nSong 2: 2 3 1 2",
        "1. 4 2 4 5 1\n2) 2 3 1 2",
        'Song,4,2,4,5,1\n"Melody, slow",2,3,1,2',
        '"4","2","4","5","1"\n"2","3","1","2",""',
        "sep=;\nMy songs;;\n;;\nTitle;Fingers;Singer\na;4 2 4 5 1;x\nb;2,3,1,2;y",
        'title,notes\na,4,2,4,5,1\nb,"2, 3, 1, 2"',
        "tune,n1,n2,n3,n4,n5\n1,4,2,4,5,1\n2,2.0,3.0,1.0,2.0,",
        "song\tfinger\n" + "a\t4\na\t2\n\na\t4\n\t5\na\t1\n" + "b\t2\nb\t3\nb\t1\nb\t2\n",
        "a,4\na,2\na,4\na,5\na,1\nb,2\nb,3\nb,1\nb,2\n",
    ],
)
def test_files_as_people_save_them(content):
    assert notes_in(content) == notes_in(content, "songs.txt") == SONGS


def test_one_note_a_line():
    assert notes_in("finger\n4\n2\n\n4\n") == notes_in("4\n2\n4") == [(4, 2, 4)]


def test_titles_and_settings():
    text = "metre: 3/4\ntempo: 80\nበገና: 4 2\ntitle: 23\n5 1\nA line of its own\n1 1\n3 3 3"
    tunes = reading("songs.txt", text).tunes
    assert [tune.title for tune in tunes] == ["በገና", "23", "A line of its own", "songs 4"]
    assert {(str(t.rhythm[0].metre), t.tempo, t.key, t.tuning) for t in tunes} == {
        ("3/4", 80, None, None)
    }


@pytest.mark.parametrize(
    ("text", "pattern", "played"),
    [
        ("4 2 4", "_1", "424"),
        ("4 2 :| 5", "||: _1 :|| _2", "42425"),
        (
            "||: [A1] 4 [A2] 2 1 :|| ||: [A3] 5 [A2] :||",
            "||: A1 A2 :|| ||: A3 A2 :||",
            "421421521521",
        ),
        ("A: 4 2 B: 3 A: 4 2", "A B A", "42342"),
        ("[A] |: 4 :|x3 [B] 2", "||: A :||x3 || B", "4442"),
        ("|: 1 [1 2 :| [2 3 || 4", "||: _1 [1 _2 :|| [2 _3 || _4", "12134"),
        ("1 Fine 2 D.C.", "_1 Fine || _2 D.C.", "121"),
    ],
)
def test_form(text, pattern, played):
    for tune in (read_typed(text), tune_in("a.txt", text), tune_in("a.txt", f"Title: {text}")):
        assert (str(tune.form), "".join(map(str, tune.played))) == (pattern, played)


def test_rhythm():
    tune = read_typed("4:1/2 | 2:1.5 r:1/2 5:0.333 1:2/3 3 | 2:4")
    assert (lengths(tune), positions(tune)) == ("1/2 3/2 1/3 2/3 1 4", "7/2 0 2 7/3 3 0")
    assert lengths(read_typed("[A] 4 2 [B] 1 2 3")) == "1 3 1 1 2"


def test_a_table_with_labels_lengths_and_signs():
    rows = ["title;segment;finger;duration;repeat", "a;A;4;0,5;|:", "a;A;2;1/2;", "a;B;1;2;:|"]
    tune = tune_in("a.csv", "\n".join([*rows, "a;A;4;1;", "a;;2;1;"]))
    assert (str(tune.form), lengths(tune)) == ("||: A B :|| A", "1/2 1/2 2 1 1")


def test_note_names_make_a_pitched_tune():
    found = reading("a.txt", "D4 F#4 A4 F♯4 D4\nkey: E dorian\nE4 C#5")
    assert [(str(t.key), names(t)) for t in found.tunes] == [
        ("D major", "D4 F#4 A4 F#4 D4"),
        ("E dorian", "E4 C#5"),
    ]
    assert ["estimated D major" in notice.why for notice in found.guessed] == [True]


def test_other_alphabets():
    assert notes_in("1 6 10", alphabet="1 6 10") == [(1, 6, 10)]
    assert notes_in("Do re\nSong: mi do", alphabet=["do", "re", "mi"]) == [
        ("do", "re"),
        ("mi", "do"),
    ]
    found = reading("a.txt", "do re mi re do mi\nmi re do do re mi")
    assert len(found.tunes) == 2
    assert "took do re mi" in found.guessed[0].why


def test_a_stray_finger_is_pointed_at_and_spoils_only_its_tune():
    found = reading("a.txt", "4 2 4\n\n4 2 6 1\n")
    assert len(found.tunes) == 1
    assert found.skipped[0].where.endswith("a.txt, line 3")
    assert "state the alphabet" in found.skipped[0].why
    assert found.skipped[0].why.endswith("  4 2 6 1\n      ^")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("4 2 12 3", "'12' is not a finger"),
        ("#VALUE!,2,4", "'#VALUE!' is not a finger"),
        ("NaN,2,4", "'NaN' is not a finger"),
        ("x 4 2 4 2", "'x' is not a finger"),
        ("title,finger\na,4\na,6", "Line 3: '6'"),
        ("title,finger\na,4\na,\na,2", "Line 3: There is no note"),
        ("finger,duration\n4,02-Jan", "'02-Jan' is not a length"),
        ("finger,duration\n4,0,5", "more cells"),
        ('title,fingers\n"a,4 2\nb,1 2', "quotes"),
        ("4,1\n2,1\n4,2\n5,1", "names the columns"),
        ("1,4,2\n2,4,2\n3,5,1\n4,1,1", "names the columns"),
        ("[A] 4 2 [A] 4 1", "Segment A has other notes"),
        ("[A] 4 [B]", "Segment B has no notes"),
        ("4:0 2", "length 0"),
        ("C4 D4 E", "with its octave"),
        ("Only some words here.", "state the alphabet"),
    ],
)
def test_refusals_name_the_cause(content, said):
    assert said in refusal("a.csv", content)


def test_nothing_typed_is_an_error():
    with pytest.raises(InputError, match="no notes"):
        read_typed("|: :|")


def test_a_title_retyped_a_little_differently_does_not_split_its_tune(tmp_path):
    path = tmp_path / "songs.csv"
    rows = ["title,finger", "Été,4", "ÉTÉ,2", "E\u0301te\u0301.,5", "Two,1", "Two,3"]
    path.write_text("\n".join(rows), encoding="utf-8")
    assert [tune.notes for tune in bagana.read(path).tunes] == [(4, 2, 5), (1, 3)]
