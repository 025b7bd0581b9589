"""The stated limits. Check one before spending the time or memory that it guards."""

from attrs import frozen

from bagana.core.errors import LimitError


@frozen
class Limit:
    """An upper bound on the size of some input, with advice for whoever exceeds it."""

    what: str
    most: int
    advice: str = ""

    def check(self, amount: float, where: str = "") -> None:
        """Refuse an amount past the limit."""
        if amount > self.most:
            place = f"{where}: " if where else ""
            shown = f"{amount:,.0f}" if amount < 10**15 else "far more"
            message = f"{place}Too many {self.what}: {shown}; the limit is {self.most:,}."
            raise LimitError(f"{message} {self.advice}".rstrip())


FREE_NOTES = Limit("free notes", 20_000)
WRITTEN_NOTES = Limit("written notes", 50_000)
PLAYED_NOTES = Limit("played notes", 200_000)
REPEATS = Limit("passes through one cycle", 1_000)
ALPHABET = Limit("symbols in one alphabet", 120)
MODEL_CONTEXTS = Limit("contexts in one set of a model's weights", 2**22, "Train again.")
RULE_CELLS = Limit("combinations of notes for one metric or rule", 2**21)
WORD_NOTES = Limit("notes in one forbidden or copied word", 100)
SEARCHED_WORD_NOTES = Limit("notes in the unwords that training looks for", 8)
CORPUS_WRITTEN = Limit("written notes in one training", 5_000_000, "Train on fewer tunes.")
CORPUS_PLAYED = Limit("played notes in one training", 10_000_000, "Train on fewer tunes.")
FOLDS = Limit("folds", 200, "Ten are usual.")
PREDICTED_NOTES = Limit("notes in one prediction, counted for each style", 3_000_000)
GENERATED_PIECES = Limit("pieces in one search", 1_000)
SAMPLED_PIECES = Limit("pieces in one sample", 100_000)
RUN_NOTES = Limit("notes in all the pieces of one run", 10_000_000)
STEERED_NOTES = Limit("notes in all the whole, reworked or arranged tunes of one run", 500_000)
FILE_BYTES = Limit("bytes in one file", 50_000_000)
UNPACKED_BYTES = Limit("unpacked bytes in one .mxl file", 50_000_000)
MIDI_BYTES = Limit("bytes in one MIDI file", 2_000_000)
STREAM_SIZE = Limit("notes or beats in one music21 score", 20_000, "Give one part, or its file.")
TUNE_CHARACTERS = Limit("characters in one ABC, kern or typed tune", 2_000_000)
VOICES = Limit("parts or voices in one tune", 100)
COLUMNS = Limit("columns in one kern tune", 100)
VERSES = Limit("verses in one tune", 100)
SONG_CHARACTERS = Limit("characters in the words of one song", 50_000, "Give one song at a time.")
VERSE_LINES = Limit("lines in one verse", 64, "A blank line starts the next verse.")
LINE_SYLLABLES = Limit("syllables in one line", 32, "Break the line where a singer would breathe.")
WORD_LETTERS = Limit("letters in one word", 100, "Put spaces between the words.")
STAVES = Limit("staves in one part", 16)
TEXT_LINES = Limit("lines in one text, CSV or kern file", 1_000_000)
FILE_TUNES = Limit("tunes in one file", 100_000, "Split the file.")
MARKS = Limit("repeat signs, double bars and labels in one tune", 20_000)
RETURNS = Limit("D.C. and D.S. signs in one tune", 100)
XML_ELEMENTS = Limit("elements in one XML file", 1_000_000)
DRAWN_BARS = Limit("written bars in one new tune", 1_000, "Ask for fewer bars or parts.")
PLAYED_BARS = Limit("bars in one piece, as played", 200_000)
DIVISIONS = Limit("equal parts of a quarter note", 2_000_000, "Use simpler note lengths.")
WAV_SECONDS = Limit("seconds of sound in one WAV file", 3_600, "Write .mid instead.")
ENGRAVED_NOTES = Limit("notes and rests in one engraved score", 25_000, "Write .abc instead.")
PAGE_PLAYED = Limit("played notes on one page", 1_000_000, "Write fewer pieces, or .abc instead.")
PAGE_NOTES = Limit("notes on one page", 50_000, "Write fewer pieces, or .abc instead.")
ARRANGED_BEATS = Limit("written beats in one arranged tune", 10_000, "Arrange a part at a time.")
SETTING_BYTES = Limit("bytes in one instrument's or tuning's file", 100_000)
BOOK_NOTES = Limit("notes and rests in one PDF", 200_000, "Write fewer tunes at a time.")
TEST_PAIRS = Limit("pairs in one listening test", 50, "Listeners tire: make several tests.")
ANSWER_FILES = Limit("files of answers pooled at once", 5_000)
ANSWER_BYTES = Limit("bytes in one file of answers, or one key", 200_000, "This is another file.")
UPLOAD_BYTES = Limit("bytes sent to the editor at once", 50_000_000)
UPLOAD_FILES = Limit("files sent to the editor at once", 2_000)
EDITOR_BOOK = Limit("tunes read by the editor at once", 10_000, "Pick one, or split the file.")
EDITOR_CORPUS = Limit("written notes that the editor learns from", 2_000_000, "Use bagana train.")
EDITOR_TUNES = Limit("tunes in the editor's set and drafts", 500, "Download some and delete them.")
EDITOR_SOUND = Limit("seconds of sound in one download", 14_400, "Download fewer tunes, or MIDI.")
EDITOR_STEPS = Limit("steps that the editor can undo", 1_000)
