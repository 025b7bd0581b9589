"""Words are divided and stressed as a dictionary, or the user, has them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bagana
from bagana import InputError, LimitError, read_words
from bagana.formats.verse import dividing
from tests.verses import FIRST, IRREGULAR, REFRAIN, SECOND


@pytest.mark.parametrize(
    "divided",
    [
        "The *lit-tle *riv-er runs be-*neath the *love-ly *ta-ble",
        "Of *pow-er and of *glo-ry, *sing-ing *al-ways",
        "*Ev'-ry heart shall re-*joice o'er the *heav'n-ly cre-*a-tion",
        "He *lead-eth the *bless-èd with *hon-our",
        '"A-*lone," she said, "the *chil-dren\'s *qui-et de-*sire!"',
        "The *blor-ble of the *snig-gle-wump",
        "ሰ-ላም ለ-ኪ ማር-ያም እግ-ዚ-አብ-ሔር አ-ባ-ታ-ችን",
        "*Stil-le Nacht, *al-les schläft, *ein-sam wacht",
        "co-ra-*zón de mi *vi-da que-*ri-da",
    ],
)
def test_plain_words_are_divided(divided):
    assert str(read_words(divided.replace("-", "").replace("*", ""))) == divided


@pytest.mark.parametrize(
    ("typed", "divided"),
    [
        ("the pre-*sent of the day", "the pre-*sent of the day"),
        ("the preˈsent of the day", "the pres-*ent of the day"),
        ("A- maz- ing and *so a- live", "A-*maz-ing and *so a-*live"),
        ("A - bove the o - cean", "A-*bove the *o-cean"),
        ("the ever-living fire", "the *ev-er-*liv-ing fire"),
        ("the‿eternal sea", "the~e-*ter-nal sea"),
        ("*Сла-ва на не-бе-*сах", "*Сла-ва на не-бе-*сах"),
        ("ሰ-ላ-ም፡ለ-ኪ።", "ሰ-ላ-ም፡ ለ-ኪ።"),
        ("Wait -- the wind—the rain", "Wait–– the wind— the rain"),
    ],
)
def test_the_user_s_marks_hold(typed, divided):
    assert str(read_words(typed)) == divided
    assert str(read_words(divided)) == divided


def test_a_word_is_sung_longer_or_shorter_to_agree_with_the_other_verses():
    poem = read_words(
        "The stars are bright tonight\n\nAnd heaven is bright tonight\n\nA blessed light tonight"
    )
    assert [len(line) for [line] in poem.verses] == [6, 6, 6]


@pytest.mark.parametrize(
    "text",
    [
        f"Dawn\n\n1. {FIRST}\n\nRefrain:\n{REFRAIN}\n\n2. {SECOND}\n\nRefrain",
        f"Title: Dawn\n[Verse 1]\n{FIRST}\n[Chorus]\n{REFRAIN}\n \n\n[Verse 2]\n{SECOND}\n[Chorus]",
        f"# Dawn\n\n{FIRST}\n\n{REFRAIN}\n\n{SECOND}\n\n{REFRAIN}",
        f"Dawn\n\n{FIRST}\n\nCHORUS\n\n{REFRAIN}\n\n{SECOND}",
    ],
)
@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\n"), ("utf-16", "\r\n")])
def test_a_song_sheet_is_read_however_it_is_laid_out_and_saved(text, encoding, end, tmp_path):
    (file := tmp_path / "song.TXT").write_bytes(text.replace("\n", end).encode(encoding))
    poem = read_words(file)
    stanzas = ["\n".join(line.plain for line in verse) for verse in (*poem.verses, poem.refrain)]
    assert (poem.title, stanzas) == ("Dawn", [FIRST, SECOND, REFRAIN])
    assert read_words(str(poem)) == poem


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        (" \n\n", InputError, "no words"),
        ("... !", InputError, "no words"),
        ("Слава Богу", InputError, "script"),
        ("The hills\nPsalm 23", InputError, "line 2 has the number 23"),
        ("verse.txt", InputError, "cannot be read"),
        ("over the hills " * 9, LimitError, "syllables in one line"),
        ("over the hills\n" * 65, LimitError, "lines in one verse"),
        ("over the hills\n\n" * 9000, LimitError, "characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_set_is_refused_with_its_cause(text, error, cause):
    with pytest.raises(error, match=cause):
        bagana.generate(words=text)


def test_without_the_dictionary_english_must_be_divided_by_hand(monkeypatch):
    monkeypatch.setattr(dividing, "has_dictionary", lambda: False)
    with pytest.raises(InputError, match=r"bagana\[words\]"):
        read_words(IRREGULAR)
    assert len(read_words("The *morn-ing breaks a-*bove the lake").lines[0]) == 8


def test_guesses_are_named():
    [notice] = bagana.generate(words="The blorble of the sea", seed=1).notices
    assert "*blor-ble" in str(notice) and "sea" not in str(notice)


@given(st.text("abeiouyqglnrst'’-*~ ,é\nሰም", max_size=40))
def test_no_letter_is_lost_or_moved(text):
    def letters(given):
        return [each for each in given if each.isalpha()]

    try:
        poem = read_words(f"Title: T\n\nRefrain:\nla la la la\n\nso {text}".replace("\n\n\n", "\n"))
    except InputError:
        return
    lines = [line.plain for verse in poem.verses for line in verse]
    assert letters("".join(lines)) == letters(f"so {text}")


def test_no_word_is_stretched_to_more_syllables_than_it_can_be_printed_in():
    assert str(read_words("The stars are bright\n\nOur fire burns")).endswith("Our fire burns")
