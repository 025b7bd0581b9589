"""A style's chains, models and settings as JSON holds them."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from bagana.core import limits
from bagana.core.arrays import Floats
from bagana.core.errors import InputError
from bagana.core.music.pitch import Degree, Key, Pitch, mode_named
from bagana.core.music.rhythm import Metre
from bagana.core.music.symbols import Symbol, Tuning, Word, plain_symbol, spelled, to_json
from bagana.core.problem.objective import Objective
from bagana.core.tunes.template import Template
from bagana.formats.stored import model_table
from bagana.formats.stored.json_document import Entry, within
from bagana.formats.stored.template_file import template_from_table, template_to_table
from bagana.models.chain.chain import Chain, RareWord
from bagana.models.harmony.model import HarmonyModel
from bagana.models.style import Style, commonest_first

_CHAIN_REQUIRED = ("alphabet", "transitions", "E")
_CHAIN_OPTIONAL = ("key", "unwords", "antipatterns", "counts")
_WORD_FIGURES = ("observed", "expected", "p")
# A row of rounded probabilities sums to within this of 1. One further off has a mistake in it.
_ROUNDING = 0.02
REQUIRED = ("name", *_CHAIN_REQUIRED)
OPTIONAL = (
    *_CHAIN_OPTIONAL,
    *("credit", "modes", "metres", "tunings", "objective", "max_copy", "template"),
    *("other_chains", "model", "forms", "harmony", "critic"),
)
_MAX_WEIGHT = 1_000
_T = TypeVar("_T")


def chain_to_table(chain: Chain) -> dict[str, object]:
    def rows(matrix: NDArray[Any]) -> dict[str, object]:
        return dict(zip(map(str, chain.alphabet), matrix.tolist(), strict=True))

    return {
        "key": chain.key and chain.key.with_octave,
        "alphabet": [to_json(symbol) for symbol in chain.alphabet],
        "E": chain.mean_xe,
        "transitions": rows(chain.transitions),
        "unwords": [_word_table(word) for word in chain.unwords],
        "antipatterns": [_word_table(word) for word in chain.antipatterns],
        "counts": None if chain.counts is None else rows(chain.counts),
    }


def _chain(fields: Mapping[str, Entry]) -> Chain:
    key = fields["key"].parsed(Key.parse) if "key" in fields else None
    alphabet = alphabet_from(fields["alphabet"], key)

    def words(name: str) -> tuple[RareWord, ...]:
        return tuple(_rare_word(entry, key) for entry in fields.get(name, Entry([])).items())

    return Chain(
        key=key,
        alphabet=alphabet,
        transitions=_transitions(fields["transitions"], alphabet),
        mean_xe=fields["E"].number(),
        unwords=words("unwords"),
        antipatterns=words("antipatterns"),
        counts=_rows(fields["counts"], alphabet, Entry.whole) if "counts" in fields else None,
    )


def chains_from_list(entry: Entry) -> tuple[Chain, ...]:
    return tuple(_chain(item.fields(_CHAIN_REQUIRED, _CHAIN_OPTIONAL)) for item in entry.items())


def _word_table(word: RareWord) -> dict[str, object]:
    figures = zip(_WORD_FIGURES, (word.observed, word.expected, word.p_value), strict=True)
    known = {name: figure for name, figure in figures if figure is not None}
    return {"notes": [to_json(note) for note in word.notes], **known}


def _symbol(entry: Entry, key: Key | None) -> Symbol:
    text = str(entry.whole()) if isinstance(entry.value, int) else entry.text()
    if key:
        return Degree.named(text) or entry.refuse('a scale degree, such as "1", "4#" or "5-"')
    if not text.strip() or not text.isprintable():
        entry.refuse("a finger's number or a symbol's name")
    return plain_symbol(text)


def alphabet_from(entry: Entry, key: Key | None) -> Word:
    """Scale degrees if there is a key, and otherwise fingers or names."""
    limits.ALPHABET.check(len(entry.items()))
    alphabet = tuple(_symbol(item, key) for item in entry.items())
    if not alphabet or len(set(alphabet)) < len(alphabet):
        raise InputError("The alphabet needs at least one symbol, and each only once.")
    return alphabet


def _one_per_symbol(entry: Entry, alphabet: Word) -> list[Entry]:
    """A list's items, which must be one for each symbol of the alphabet."""
    if len(items := entry.items()) != len(alphabet):
        raise InputError(
            f"{entry.place} has {len(items)} values. Give one for each of: {spelled(alphabet)}."
        )
    return items


def _rows(entry: Entry, alphabet: Word, read: Callable[[Entry], _T]) -> list[list[_T]]:
    names = tuple(map(str, alphabet))
    rows = entry.fields(names)
    return [[read(cell) for cell in _one_per_symbol(rows[name], alphabet)] for name in names]


def _transitions(entry: Entry, alphabet: Word) -> Floats:
    """Rounded rows are rescaled to sum to 1. A row of zeros is a symbol that nothing follows."""
    matrix = np.array(_rows(entry, alphabet, lambda cell: cell.number(most=1)))
    for symbol, row in zip(alphabet, matrix, strict=True):
        total = row.sum()
        if total and abs(total - 1) > _ROUNDING:
            raise InputError(f"{entry.place}.{symbol} sums to {total:.4g}. Make it sum to 1.")
        if total and abs(total - 1) > 1e-12:
            row /= total
    return matrix


def _rare_word(entry: Entry, key: Key | None) -> RareWord:
    fields = entry.fields(("notes",), _WORD_FIGURES)
    return RareWord(
        notes=tuple(_symbol(note, key) for note in fields["notes"].items()),
        observed=fields["observed"].whole() if "observed" in fields else 0,
        expected=fields["expected"].number() if "expected" in fields else None,
        p_value=fields["p"].number(most=1) if "p" in fields else None,
    )


def style_to_table(style: Style) -> dict[str, object]:
    """All of a style but its melodies and their fingerprints."""
    tunings = [
        {"name": tuning.name, "pitches": [str(tuning.pitches[s]) for s in style.alphabet]}
        for tuning in style.tunings
    ]
    return {
        "name": style.name,
        "credit": style.credit or None,
        "modes": dict(style.modes) or None,
        "metres": {str(metre): tunes for metre, tunes in style.metres} or None,
        "tunings": tunings or None,
        "objective": style.objective,
        "max_copy": style.max_copy,
        "template": template_to_entry(style),
        **chain_to_table(style.chain),
        "other_chains": [chain_to_table(chain) for chain in style.chains[1:]] or None,
        "model": style.model and model_table.model_to_table(style.model),
        "forms": style.forms and model_table.forms_to_table(style.forms),
        "harmony": style.harmony and dict(style.harmony.tables),
        "critic": style.critic and model_table.critic_to_table(style.critic),
    }


def style_from_fields(fields: Mapping[str, Entry]) -> Style:
    def optional(name: str, read: Callable[[Entry], _T]) -> _T | None:
        return read(fields[name]) if name in fields else None

    chain = _chain(fields)
    tunings = optional("tunings", Entry.items) or []
    if chain.key and tunings:
        raise InputError('A style has a "key" or "tunings", not both. Remove one.')
    style = Style(
        name=fields["name"].text(),
        credit=optional("credit", Entry.text) or "",
        modes=optional("modes", lambda entry: _tune_counts(entry, mode_named)) or (),
        metres=optional("metres", lambda entry: _tune_counts(entry, Metre.parse)) or (),
        tunings=tuple(_tuning(entry, chain.alphabet) for entry in tunings),
        objective=str(optional("objective", lambda entry: entry.parsed(Objective.parse)) or "DIu"),
        template=optional("template", template_from_entry),
        max_copy=optional("max_copy", lambda entry: entry.whole(1)),
        chains=(chain, *(optional("other_chains", chains_from_list) or ())),
        model=optional("model", model_table.model_from_table),
        forms=optional("forms", lambda entry: model_table.forms_from_table(entry.value)),
        harmony=optional("harmony", _harmony),
        critic=optional("critic", model_table.critic_from_table),
    )
    if style.model and style.model.pitched != bool(style.key):
        raise InputError('A style has a "key" only if its model is of pitches. Train again.')
    if style.template is None and style.counts is not None:
        return evolve(style, template=style.plain_template)
    return style


def template_to_entry(style: Style) -> object:
    """A style's default template, unless it is the plain one that a trained style gets anyway."""
    if not isinstance(style.template, Template):
        return style.template
    is_plain = style.counts is not None and style.template == style.plain_template
    return None if is_plain else template_to_table(style.template)


def template_from_entry(entry: Entry) -> str | Template:
    """A built-in template's name, or a template."""
    if not isinstance(entry.value, dict):
        # A name, never a path: a style from someone else must not have other files read.
        if not entry.text().replace("-", "").isalpha():
            entry.refuse("a built-in template's name, or a template's keys in braces")
        return entry.text()
    with within(entry.place):
        return template_from_table(entry.value)


def _harmony(entry: Entry) -> HarmonyModel:
    tables = entry.entries().items()
    weights = {
        name: tuple(item.number(-_MAX_WEIGHT, _MAX_WEIGHT) for item in row.items())
        for name, row in tables
    }
    return HarmonyModel(tuple(sorted(weights.items())))


def _tune_counts(entry: Entry, parse: Callable[[str], _T]) -> tuple[tuple[_T, int], ...]:
    counts = {Entry(k, v.place).parsed(parse): v.whole(1) for k, v in entry.entries().items()}
    return commonest_first(counts)


def _tuning(entry: Entry, alphabet: Word) -> Tuning:
    fields = entry.fields(("name", "pitches"))
    pitches = [item.parsed(Pitch.parse) for item in _one_per_symbol(fields["pitches"], alphabet)]
    return Tuning(fields["name"].text(), tuple(zip(alphabet, pitches, strict=True)))
