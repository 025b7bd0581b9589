from fractions import Fraction
from unicodedata import normalize

import pytest

import bagana
from tests.formats.read_helpers import (
    abc,
    chords,
    lengths,
    names,
    played,
    positions,
    reading,
    refusal,
    tune_in,
)


def read(music, *arguments, **options):
    return tune_in("tune.abc", abc(music, *arguments, **options))


@pytest.mark.parametrize(
    ("key", "music", "expected"),
    [
        ("C", "^c c | c _B | B =B | ^^F __E", "C#5 C#5 C5 Bb4 B4 B4 F##4 Ebb4"),
        ("C", "^F f | F, c'", "F#4 F#5 F3 C6"),
        ("C", "E ^F- | F F", "E4 F#4 F4"),
        ("C", "C D | E ^F- | F F | G2", "C4 D4 E4 F#4 F4 G4"),
        ("C", "^F- | =F G", "F#4 F4 G4"),
        ("C", "^F [L:1/8] F F", "F#4 F#4 F#4"),
        ("C", '^F "G"!trill!F', "F#4 F#4"),
        ("C", "{^f}f ~g", "F5 G5"),
        ("D", "=F [K:G] F | c\nK:F\nB", "F4 F#4 C5 Bb4"),
        ("HP", "f c g", "F#5 C#5 G5"),
        ("Gmix=b", "f B", "F5 B4"),
        ("D exp _b ^f", "B c f", "Bb4 C5 F#5"),
        ("D Phr ^f", "E F", "Eb4 F#4"),
        ("G#", "F C", "F##4 C#4"),
        ("gm % flat", "B E", "Bb4 Eb4"),
        ("G clef=treble-8", "G [K:octave=1] F", "G3 F#5"),
        ("C", "[CEG] [cE] | [G2B2]- | [GB] +CE+", "G4 C5 B4 E4"),
        ("C", "E F & c d | x2 & e f", "E4 F4 E5 F5"),
        ("C", "+ce+ +^F2A2+ +ff+ +trill+G +D, B,+", "E5 A4 G4 B3"),
        ("H", "F A | B", "F#4 A#4 B4"),
        ("Es", "E A | F", "Eb4 Ab4 F4"),
        ("fis-moll", "F G | D", "F#4 G#4 D4"),
        ("Gm=B", "B E", "B4 Eb4"),
        ("G m=B", "B F", "B4 F#4"),
        ("G clef=bass middle=d stafflines=4 t=-2", "B F", "B4 F#4"),
        ("G dor -8va", "B E", "Bb4 E4"),
        ("D (or Bm)", "F [K:bass] C", "F#4 C#4"),
        ("C", "C D |\nw:a bad cab\nE F |\nW:face", "C4 D4 E4 F4"),
        ("C", "kC uD | .E HF \\\n| y G", "C4 D4 E4 F4 G4"),
        ("C", "C D |\n\nE F |\n\nSome words | after it", "C4 D4 E4 F4"),
        ("C", "C D |\n%%begintext\nabc def\n%%endtext\nE", "C4 D4 E4"),
        ("C", "V:1\nC, D, | E,2 |\nV:2\nc d |\nV:1\nF,2 |\nV:2\ne2 | f2", "C5 D5 E5 F5"),
    ],
)
def test_pitches(key, music, expected):
    assert names(read(music, key)) == expected


def test_a_directive_keeps_accidentals_to_their_octave():
    text = "%%propagate-accidentals octave\n\n" + abc("^F f F")
    assert names(tune_in("tune.abc", text)) == "F#4 F5 F#4"


@pytest.mark.parametrize(
    ("header", "music", "expected"),
    [
        ("M:3/4\n", "A2 B/ c3/2 d// e/4", "1 1/4 3/4 1/8 1/8"),
        ("M:2/4\n", "A B", "1/4 1/4"),
        ("M:6/8\n", "(2AB (5ABcde", "3/4 3/4 3/10 3/10 3/10 3/10 3/10"),
        ("M:4/4\n", "(5ABcde (3::2A2B c", "1/5 1/5 1/5 1/5 1/5 2/3 1/3 1/2"),
        ("M:4/4\n", 'A>"D"B c<<d (3[CE]zG', "3/4 1/4 1/8 7/8 1/3 1/3"),
        ("M:2/4\nL:1/4\n", "A B- | B2- | B c- | d5", "1 4 1 5"),
        ("M:2/4\nL:1/4\n", "A2- || A B", "3 1"),
    ],
)
def test_lengths(header, music, expected):
    assert lengths(read(music, header=header)) == expected


def test_pickups_and_split_bars_keep_their_place():
    tune = read("G |: c d e |1 f2 G :|2 f2 || g | a b c' | [M:2/4] c d", header="M:3/4\nL:1/4\n")
    assert positions(tune) == "2 0 1 2 0 2 0 2 0 1 2 0 1"
    assert str(tune.rhythm[-1].metre) == "2/4"


def test_rests_stay_in_the_section_that_repeats_them():
    rhythm = read("C z | Z2 |: z D | E z :|").rhythm
    assert [(t.rest_before, t.rest_after) for t in rhythm] == [(0, 5), (1, 0), (0, 1)]


def test_a_tie_into_an_ending_keeps_every_pass_in_time():
    tune = read("|: C D- |1 D E :|2 F G |]")
    assert played(tune) == "CDECDFG"
    heard = (tune.rhythm[note] for note in tune.form.played)
    assert sum((t.rest_before + t.duration + t.rest_after for t in heard), Fraction()) == 8


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        ("C2 :| D2 :|", "CCDD"),
        ("C2 :: D2 :|: E2 :||: F2 :|]", "CCDDEEFF"),
        ("C2 || D2 :|", "CDD"),
        ("|: C2 || D2 :|", "CDCD"),
        ("|:: C2 ::| D2", "CCCD"),
        ('|: "^x4"C2 :|', "CCCC"),
        ("C2 |[1 D2 :| [2 E2 || F2", "CDCEF"),
        ("|: C2 |1,3 D2 :|2 E2 :|4 F2 |]", "CDCECDCF"),
        ("|: C2 [1-3 D2 :| [4 E2 |]", "CDCDCDCE"),
        ("|: C2 |1 D2 :| E2", "CDCE"),
        ("|: C2 |1 z2 :|2 D2 |]", "CCD"),
        ("|: C2 |1 D2 :|2 E2 | F2 | G2 :|", "CDCEFGFG"),
        ("C2 |1 D2 :|2 E2 | F2 | G2 |1 A2 :|2 B2", "CDCEFGAFGB"),
        ("|: C2 !fine!:| D2 !D.C.!|]", "CCDC"),
        ('C2 | "Fine"D2 || "_D.C. al Fine"E F |]', "CDEFCD"),
        ("C2 | !segno!D2 | !fine!E2 || F2 !D.S.!|]", "CDEFDE"),
        ('C2 | SD2 O| E2 "D.S. al Coda"|| OF2 |]', "CDEDF"),
        ("C2 !dacoda!| D2 !D.C.alcoda!|| !coda!E2", "CDCE"),
        ("|: C2 |1 D2 :|2 E2 !fine!|| F2 !dacapo!|]", "CDCEFCE"),
        ("|: C2 !fine!| D2 :| E2 !D.C.!|]", "CDCDEC"),
        ("C2 !fine!|| D2 !D.C.!|| E2 !D.C.!|]", "CDCEC"),
        ("C2 | D2 !D.C.!|]", "CDCD"),
        ('|: C2 !fine!:| D2 "D.C. con rep."|]', "CCDCC"),
        ('SC2 O| D2 !fine!| E2 "D.S. al Coda"|| OF2 "D.S. al Fine"|]', "CDECFCD"),
        ('SC2 O| D2 O| E2 "D.S."|| OF2 "D.S."|| OG2 |]', "CDECFCDG"),
        ('C2 | "D.C."D2 |]', "CDCD"),
        ('|: D C :| E2 | G2 "D.C."|]', "DCDCEGDC"),
        ('C | E2 | D C || F2 | D C "_D.C."|]', "CEDCFDCCEDC"),
        ("C |: E2 | D2 :| F2 | C2 || G2 !D.C.!|]", "CEDEDFCGCEDFC"),
        ("|: E2 |1 D2 :|2 C2 || G2 !D.C.!|]", "EDECGEC"),
        ("E2 | C D || F2 | G2 !D.C.!|]", "ECDFGECD"),
        ('D C || F E H|| G2 "D.C."|]', "DCFEGDCFE"),
        ('G2 || SD C || F E "D.S."|]', "GDCFEDC"),
        ('D C || F E "Fine""D.C."|]', "DCFEDCFE"),
    ],
)
def test_played_order(music, expected):
    assert played(read(music)) == expected


@pytest.mark.parametrize(
    ("order", "expected", "pattern"),
    [
        ("BAC", "DDCE", "A ||: B :|| C ; play 2 1 3"),
        ("A3BC", "CCCDDE", "||: A :||x3 ||: B :|| C"),
        ("(AB)2.C % twice", "CDDCDDE", "A ||: B :|| C ; play 1 2 1 2 3"),
        ("for the piper", "CDDE", "A ||: B :|| C"),
    ],
)
def test_part_order(order, expected, pattern):
    tune = read("P:A\nC2 |\nP:B\nD2 :|\n[P:C] E2", header=f"M:2/4\nL:1/4\nP:{order}\n")
    assert (played(tune), str(tune.form)) == (expected, pattern)


def test_the_same_tune_has_the_same_degrees_in_any_key_and_octave():
    tunes = read("D F A d", "D"), read("B,, D, F, B,", "Bb"), read("g b d' g'", "G")
    assert {" ".join(map(str, tune.notes)) for tune in tunes} == {"1 3 5 1+"}


def test_header_fields():
    text = "M:6/8\nL:1/4\n\nX:7\nT:Caf\\'e \\u1260 &amp; 5\\% % no\nT:Other\nQ:3/8=60\nK:Ador\nA\n"
    tune = tune_in("tune.abc", text)
    assert (tune.title, tune.tempo, str(tune.key)) == ("Café በ & 5%", 90, "A dorian")
    assert (lengths(tune), str(tune.rhythm[0].metre)) == ("1", "6/8")
    assert tune.origin.endswith("tune.abc, X:7")


def test_tunes_need_no_numbers():
    found = reading("book.abc", "T:One\nK:C\nC D |\n\nT:Two\nK:G\nF G |\n")
    assert [(tune.title, names(tune)) for tune in found.tunes] == [
        ("One", "C4 D4"),
        ("Two", "F#4 G4"),
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (abc("A B c A | e2 A2", "none"), "estimated A minor"),
        (abc("C3 | D3 | E3", header="L:1/4\n"), "read in 3/4"),
        (abc("C # D @"), "'#@'"),
        (abc("|: C D"), "never closed"),
        (abc("C D !D.S.!|"), "no segno"),
        (abc("C D |", header="M:2/4\nP:AB\n"), "not followed"),
        (abc("P:A\nC |\nP:B\nD |", header="M:2/4\nP:AA\n"), "leaves some music out"),
    ],
)
def test_guesses_are_reported(text, said):
    found = reading("tune.abc", text)
    assert found.tunes
    assert [notice for notice in found.guessed if said in notice.why]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (abc("C ^/D"), "quarter tone"),
        (abc("C _3/2D"), "quarter tone"),
        (abc("C D", "C ^/f"), "quarter tone"),
        (abc("C D", "A mxolydian"), "K:A mxolydian"),
        (abc("C D | play this one slowly |\nE F"), "not ABC music"),
        (abc("C0 D"), "length"),
        (abc("C,,,,,,, D"), "outside"),
        (abc("C D", header="L:0\n"), "L:0"),
        (abc("P:A\nC", header="P:AZ\n"), "'Z'"),
        (abc("z2 | z2"), "no notes"),
    ],
)
def test_refusals_name_the_cause(text, said):
    assert said in refusal("tune.abc", text)


def test_a_bad_tune_spoils_no_other():
    found = reading("book.abc", abc("(3C D>") + "\n" + abc("^/C") + "\n" + abc("E F"))
    assert lengths(found.tunes[-1]) == "1 1"
    assert (len(found.tunes), len(found.skipped)) == (2, 1)


@pytest.mark.parametrize(
    "prose",
    [
        "Added by Ed",
        "play this one slowly",
        "Source: O'Neill's Music of Ireland, 1903",
        "http://example.org/tunes",
        "Från Småland",
        "Dance",
        "LEARNED FROM MY FATHER",
    ],
)
def test_a_line_of_prose_is_passed_over_and_reported(prose):
    found = reading("a.abc", abc(f"C D |\n{prose}\nE F |]\n{prose}"))
    assert names(found.tunes[0]) == "C4 D4 E4 F4"
    assert [notice for notice in found.guessed if prose[:20] in notice.why]


def test_a_word_made_of_note_names_is_prose_after_the_closing_bar_line():
    assert [len(read(f"C D {line}\nAdded").notes) for line in ("|]", "|")] == [2, 7]


@pytest.mark.parametrize("line", ["ga fe", "ug vf Te ~d", '"Am"(3ABc yd', "{g}A>B !trill!c+ff+d"])
def test_a_line_of_music_needs_no_bar_line(line):
    assert len(read(f"C D |\n{line}").notes) == 6


@pytest.mark.parametrize(
    ("music", "tempo"),
    [("Q:1/4=88\nC D", 88), ('C [Q:"Slow" 3/8=40] D [Q:1/4=99]', 60), ("Q:C2=50\nC", 100)],
)
def test_the_first_tempo_may_follow_the_key(music, tempo):
    assert read(music).tempo == tempo


@pytest.mark.parametrize(("typed", "tempo"), [("80", 80), ("300", 150), ("C=80", 40)])
def test_a_bare_tempo_counts_quarter_notes_unless_that_is_too_fast(typed, tempo):
    assert read("C", header=f"M:4/4\nL:1/8\nQ:{typed}\n").tempo == tempo


def test_a_metre_may_be_a_sum():
    assert str(read("C D E3/2", header="M:2/4+3/8\nL:1/4\n").rhythm[0].metre) == "7/8"


def test_a_field_that_runs_on_does_not_end_the_header():
    assert names(read("F G |", "G", header="M:2/4\nH:Learned from\na bad cafe\n")) == "F#4 G4"


def test_chords_stay_with_their_notes_through_ties_rests_and_repeats():
    tune = read('"C"C "^soft"D- | "G7"D "Am"z |: "F(Dm)"z E | (3F"D/F#"G{a}A :| "N.C."B "Fine"c')
    assert chords(tune) == [
        (0, "C", "0"),
        (1, "G7", "1"),
        (1, "Am", "2"),
        (2, "F", "-1"),
        (4, "D/F#", "0"),
        (6, "None", "0"),
    ]


@pytest.mark.parametrize(
    ("music", "verses"),
    [
        ("C D | z E | F G |\nw:1.~Hel-lo you_ a~b", ["Hel-|lo|you||a b"]),
        ("C D- | D E |\nw:one two * three\nw:un | deux trois", ["one|two|three", "un|deux|trois"]),
        ("C D |\nE F |\nw:la li", ["||la|li"]),
        ("C D |\nE F |\nw:do re\n+:mi fa", ["do|re|mi|fa"]),
        ("{g}C [DF] |\nw:a--\nw:b\nE F |\nw:c d", ["a-||c|d", "b|||"]),
    ],
)
def test_words(music, verses):
    assert ["|".join(verse) for verse in read(music).words] == verses


def test_the_voice_with_the_words_is_the_melody_unless_another_is_asked_for():
    text = abc('V:1 name="Flute"\n"C"c\' d\' |\nV:T clef=treble-8\nC D |\nw:la la')
    tune = tune_in("a.abc", text)
    assert (names(tune), chords(tune)) == ("C3 D3", [(0, "C", "0")])
    assert [(p.number, p.name, p.notes, p.is_melody) for p in tune.parts] == [
        (1, "Flute", 2, False),
        (2, "T", 2, True),
    ]
    assert {names(tune_in("a.abc", text, part=part)) for part in ("flute", 1, "1")} == {"C6 D6"}
    assert "1 Flute (2 notes), 2 T (2 notes)" in refusal("a.abc", text, part="oboe")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_accented_words_are_no_notes_however_they_are_coded(tmp_path, form):
    text = normalize(form, "X:1\nM:4/4\nL:1/8\nK:D\nDFAd fdAF | D4 D4 | Noë Vâbö-Boçnâgé\n")
    (tmp_path / "t.abc").write_text(text, "utf-8")
    reading = bagana.read(tmp_path / "t.abc")
    assert not reading.tunes
    assert "is not ABC music" in reading.skipped[0].why


@pytest.mark.parametrize(
    ("music", "order", "words"),
    [
        ('|: CD |["first" E2 :|["last" F2 |]', "CDECDF", ["first", "last"]),
        ('|: CD |1 E2 :| ["to end" F2 |]', "CDECDF", ["to end"]),
        ('|: CD |["1., 2." E2 :|["3rd time" F2 |]', "CDECDECDF", ["3rd time"]),
        ('|: CD :| ["Chorus" EF | G2 |]', "CDCDEFG", ["Chorus"]),
        ('CD | ["C"CEG]2 |]', "CDG", []),
    ],
)
def test_an_ending_may_have_words_in_place_of_its_number(music, order, words):
    found = reading("tune.abc", abc(music))
    [tune] = found.tunes
    assert played(tune) == order
    assert [mark.sign.text for mark in tune.marks] == words
    assert not found.guessed


def test_a_fine_that_nothing_returns_to_does_not_cut_a_tie():
    tune = read("CD | !fine!E2- | E F | G2 |]")
    assert (played(tune), lengths(tune), tune.left_out) == ("CDEFG", "1 1 3 1 2", ())


@pytest.mark.parametrize("sign", ["||", "|\nP:B\n"])
def test_a_sign_that_a_tie_moves_is_named(sign):
    tune = read(f"CD | E2- {sign} E F | G2 |]")
    assert lengths(tune) == "1 1 3 1 2"
    assert "under a tie" in " ".join(tune.left_out)
