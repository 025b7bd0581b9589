"""The collections that the page offers to learn from, if music21 is there to supply them."""

from functools import cache
from importlib.util import find_spec

_COLLECTIONS = {
    "Ryan’s jigs": "music21:ryansMammoth/*Jig.abc",
    "Ryan’s reels": "music21:ryansMammoth/*Reel.abc",
    "Ryan’s hornpipes": "music21:ryansMammoth/*Hornpipe.abc",
    "Ryan’s strathspeys": "music21:ryansMammoth/*Strathspey.abc",
    "O’Neill’s Music of Ireland": "music21:oneills1850",
    "Aird’s Airs": "music21:airdsAirs",
    "German folk songs": "music21:essenFolksong/erk*.abc",
    "German children’s songs": "music21:essenFolksong/kinder0.abc",
    "Chinese folk songs": "music21:essenFolksong/han*.abc",
}
METRES = ("2/2", "2/4", "3/4", "4/4", "3/8", "6/8", "9/8")


@cache
def installed_collections() -> dict[str, str]:
    """Each collection's title, and the name by which it is read. music21 is not imported."""
    return _COLLECTIONS if find_spec("music21") else {}
