"""The models of melody and of form, and the critic, as a style file holds them.

A table of weights is named by its viewpoints, as in `interval | last interval, beat`. Its text is
base64 of zlib of little-endian arrays: each cell's distance from the one before, as 32-bit whole
numbers, then the weights, as 32-bit floats.
"""

import zlib
from base64 import b64decode, b64encode
from functools import lru_cache
from math import prod

import numpy as np
from attrs import asdict, fields_dict

from bagana.core import limits
from bagana.core.errors import InputError, unknown
from bagana.core.music.pitch import Degree
from bagana.core.music.symbols import Symbol, to_json
from bagana.core.tunes.character import SIZES, Character, Characters
from bagana.formats.stored.json_document import Entry
from bagana.models.form.model import OUTCOMES, Choice, ChoiceCounts, FormModel, Numbers, is_possible
from bagana.models.melody.model import Critic, MelodyModel, Memories, Names, Table, Tables
from bagana.models.melody.ranges import TRAITS
from bagana.models.viewpoints.definitions import MOST_GIVEN, PITCH, RHYTHM, Attribute

_KEYS = ("pitched", "symbols", "ranges", "characters", "bits given form")
_TABLE_KEYS = ("pitch", "rhythm", "rests")
_MEMORIES = tuple(fields_dict(Memories))
_MAX_WEIGHT = 1e6
_OTHERS = "others"
_MOST_COUNTED = 10**12


def tables_to_table(tables: Tables) -> dict[str, str]:
    return {_title(table.names): _packed(table) for table in tables}


def critic_to_table(critic: Critic) -> dict[str, object]:
    return asdict(critic, recurse=False) | {"tables": tables_to_table(critic.tables)}


def critic_from_table(entry: Entry) -> Critic:
    fields = entry.fields(tuple(fields_dict(Critic)))
    return Critic(
        tables_from_table(fields["tables"], PITCH),
        fields["typical"].number(-_MAX_WEIGHT, _MAX_WEIGHT),
        fields["spread"].number(1 / _MAX_WEIGHT, _MAX_WEIGHT),
    )


def model_to_table(model: MelodyModel) -> dict[str, object]:
    return {
        "pitched": model.pitched,
        "symbols": list(map(to_json, model.symbols)),
        "ranges": dict(zip(TRAITS, map(list, model.ranges), strict=True)),
        "characters": dict(zip(Character._fields, map(list, model.characters), strict=False)),
        "bits given form": model.bits_given_form,
        "pitch": {memory: tables_to_table(getattr(model.pitch, memory)) for memory in _MEMORIES},
        "rhythm": {memory: tables_to_table(getattr(model.rhythm, memory)) for memory in _MEMORIES},
        "rests": tables_to_table(model.rests),
    }


def model_from_table(entry: Entry) -> MelodyModel:
    fields = entry.fields(_KEYS + _TABLE_KEYS)
    pitched = _boolean(fields["pitched"])
    symbols = tuple(_symbol(item, pitched) for item in fields["symbols"].items())
    limits.ALPHABET.check(len(symbols), entry.place)
    if not pitched and not symbols:
        fields["symbols"].refuse("a list of the style's symbols")
    ranges = tuple(map(range_of, map(fields["ranges"].fields(TRAITS).__getitem__, TRAITS)))
    pitch, rhythm = _memories(fields["pitch"], PITCH), _memories(fields["rhythm"], RHYTHM)
    rests = tables_from_table(fields["rests"], RHYTHM)
    characters, given_form = _characters(fields["characters"]), _boolean(fields["bits given form"])
    return MelodyModel(pitched, symbols, pitch, rhythm, ranges, rests, characters, given_form)


def _characters(entry: Entry) -> Characters:
    if not entry.entries():
        return ()
    fields, counts = entry.fields(Character._fields), []
    for name, size in zip(Character._fields, SIZES, strict=True):
        if len(fields[name].items()) != size:
            fields[name].refuse(f"{size} counts")
        counts.append(tuple(item.whole() for item in fields[name].items()))
    return tuple(counts)


def _boolean(entry: Entry) -> bool:
    return entry.value if isinstance(entry.value, bool) else entry.refuse("true or false")


def range_of(entry: Entry) -> tuple[float, float]:
    """The least and the greatest of a list of numbers."""
    numbers = [item.number() for item in entry.items()] or entry.refuse("a list of numbers")
    return min(numbers), max(numbers)


def _title(names: Names) -> str:
    return f"{names[0]} | {', '.join(names[1:])}".removesuffix(" | ")


def _packed(table: Table) -> str:
    gaps = np.diff(table.cells, prepend=-1).astype("<u4")
    return b64encode(
        zlib.compress(gaps.tobytes() + table.weights.astype("<f4").tobytes(), 1)
    ).decode()


def _symbol(entry: Entry, pitched: bool) -> Symbol:
    if pitched:
        return Degree.named(entry.text()) or entry.refuse("a scale degree")
    return entry.text() if isinstance(entry.value, str) else entry.whole()


def _memories(entry: Entry, attribute: Attribute) -> Memories:
    fields = entry.fields(_MEMORIES)
    return Memories(*(tables_from_table(fields[memory], attribute) for memory in _MEMORIES))


def tables_from_table(entry: Entry, attribute: Attribute) -> Tables:
    named = {_names(title, attribute): table for title, table in entry.entries().items()}
    limits.MODEL_CONTEXTS.check(sum(prod(attribute.shape(n)[:-1]) for n in named), entry.place)
    tables, room = [], limits.MODEL_CONTEXTS.most
    for names, table in named.items():
        tables.append(_table(names, prod(attribute.shape(names)), room, table))
        room -= len(tables[-1].cells)
    return tuple(tables)


def _names(title: str, attribute: Attribute) -> Names:
    predicted, _, given = title.partition(" | ")
    names = (predicted, *filter(None, given.split(", ")))
    for place, name in enumerate(names):
        known = (attribute.given if place else attribute.predicted).sizes
        if name not in known:
            raise unknown("viewpoint", name, known)
    if len(names) > MOST_GIVEN + 1:
        raise InputError(f"The table {title!r} is given more than {MOST_GIVEN} viewpoints.")
    return names


def _table(names: Names, size: int, room: int, entry: Entry) -> Table:
    damaged = InputError(f"{entry.place} is damaged. Train again.")
    unpacker = zlib.decompressobj()
    try:
        data = unpacker.decompress(b64decode(entry.text(), validate=True), 8 * room + 1)
        gaps, weights = np.frombuffer(data, "<u4").reshape(2, -1)
    except (ValueError, zlib.error):
        raise damaged from None
    cells, values = np.cumsum(gaps, dtype=np.int64) - 1, weights.view("<f4")
    is_valid = gaps.all() and (cells < size).all() and (abs(values) <= _MAX_WEIGHT).all()
    if not (unpacker.eof and is_valid):
        raise damaged
    return Table(names, cells, values)


def _spaced(numbers: Numbers) -> str:
    return " ".join(map(str, numbers))


def forms_to_table(model: FormModel) -> dict[str, dict[str, dict[str, int]]]:
    """Counts by choice, context and outcome. The last two are numbers with spaces between them."""
    table: dict[str, dict[str, dict[str, int]]] = {}
    for choice, context, counts, others in model.tables:
        row = {_spaced(outcome): count for outcome, count in counts}
        table.setdefault(choice, {})[_spaced(context)] = row | ({_OTHERS: others} if others else {})
    return table


@lru_cache(maxsize=1024)
def _outcome(choice: Choice, text: str) -> Numbers:
    outcome = tuple(map(int, text.split()))
    if not is_possible(choice, outcome):
        raise ValueError(f"an outcome of {choice} is out of range")
    return outcome


def _choice_counts(choice: Choice, context: str, row: dict[str, int]) -> ChoiceCounts:
    if not all(type(count) is int and 0 < count < _MOST_COUNTED for count in row.values()):
        raise ValueError("a count is not a whole number above 0")
    counts = tuple([(_outcome(choice, text), n) for text, n in row.items() if text != _OTHERS])
    return ChoiceCounts(choice, tuple(map(int, context.split())), counts, row.get(_OTHERS, 0))


def forms_from_table(table: object) -> FormModel:
    """The inverse of `forms_to_table`."""
    if not isinstance(table, dict) or not table.keys() <= OUTCOMES.keys():
        raise InputError("The model of form is damaged: it is not a table of known choices.")
    try:
        rows = ((choice, *row) for choice, contexts in table.items() for row in contexts.items())
        return FormModel(tuple(_choice_counts(*row) for row in rows))
    except (ValueError, AttributeError) as error:
        raise InputError(f"The model of form is damaged: {error}.") from None
