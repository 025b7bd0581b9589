import csv
import io

from bagana.formats.safe_text import csv_text, one_line


def test_one_line_drops_only_what_is_not_text():
    assert one_line(" a\r\nb\x1b[2J\u202ec\u2028በገና \ud800") == "a b [2J c በገና"


def test_spreadsheets_get_numbers_as_numbers_and_formulas_as_text():
    row = ["=1+1", "\t@SUM(A1)", "-2", -2, 0.5, None, 'a,"b"\nc']
    (cells,) = csv.reader(io.StringIO(csv_text([row])))
    assert cells == ["'=1+1", "'@SUM(A1)", "'-2", "-2", "0.5", "", 'a,"b" c']
