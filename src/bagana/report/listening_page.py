"""The page of a blind listening test."""

from bagana.listening.documents import ANSWERS_FORMAT, FORMAT_VERSION, LIKINGS
from bagana.listening.pairs import ListeningTest
from bagana.report.page import render


def listening_page(test: ListeningTest) -> str:
    """The page. Its template is not told which tunes are real, so it cannot give that away."""
    heading = {"format": ANSWERS_FORMAT, "version": FORMAT_VERSION, "test": test.id}
    pairs = {pair.id: pair.sides for pair in test.pairs}
    return render("listening.html", heading=heading, pairs=pairs, likings=LIKINGS)
