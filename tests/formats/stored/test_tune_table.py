from bagana import MusicData, read
from bagana.formats.stored.tune_table import tune_from_table, tune_to_table


def test_tunes_of_one_rhythm_keep_their_own_spellings_of_its_metres():
    for first, later in [("C", "C|"), ("4/4", "C|"), ("C", "2/2")]:
        abc = f"X:1\nM:{first}\nL:1/4\nK:C\nCDEF|[M:{later}]G2G2|"
        [tune] = read(MusicData(abc)).tunes
        rhythm = tune_from_table(tune_to_table(tune)).rhythm
        assert (rhythm[0].metre.text, rhythm[-1].metre.text) == (first, later)
