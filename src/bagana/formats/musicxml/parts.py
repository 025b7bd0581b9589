"""The list of a score's parts, each with its name and its sound."""

from collections.abc import Iterator

from bagana.core.tunes.tune import Tune
from bagana.formats.audio.performance import sound_of
from bagana.formats.audio.timbres import TIMBRES
from bagana.formats.musicxml.elements import text_element


def _part(number: int, name: str, sound: str, is_shown: bool) -> str:
    shown = "" if is_shown else 'print-object="no"'
    return (
        f'<score-part id="P{number}">{text_element("part-name", name, shown)}'
        f"{text_element('part-abbreviation', f'{name[:1]}.', shown)}"
        f'<score-instrument id="I{number}">{text_element("instrument-name", sound.title())}'
        f'</score-instrument><midi-instrument id="I{number}"><midi-channel>{number}</midi-channel>'
        f"<midi-program>{TIMBRES[sound].program + 1}</midi-program></midi-instrument></score-part>"
    )


def _parts(tune: Tune) -> Iterator[str]:
    sound = sound_of(tune)
    if tune.arrangement:
        yield '<part-group type="start"><group-symbol>bracket</group-symbol></part-group>'
        yield _part(1, tune.arrangement.melody_name, sound, is_shown=True)
        for number, voice in enumerate(tune.arrangement.voices, 2):
            yield _part(number, voice.name, voice.sound or sound, is_shown=True)
        yield '<part-group type="stop"/>'
    elif tune.instrument:
        yield _part(1, tune.instrument.name.capitalize(), sound, is_shown=False)
    else:
        yield '<score-part id="P1"><part-name print-object="no"/></score-part>'


def part_list(tune: Tune) -> str:
    """The melody is part P1, and any added voices follow from the top down."""
    return f"<part-list>{''.join(_parts(tune))}</part-list>"
