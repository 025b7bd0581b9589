"""The companion file: whatever could give a tune away, kept apart so that a style can be shared."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from attrs import evolve

from bagana.core.digest import digest
from bagana.core.errors import InputError
from bagana.core.music.pitch import mode_named
from bagana.core.music.symbols import Word, spelled, to_json
from bagana.formats.decoding import decode, read_bytes
from bagana.formats.stored import style_table
from bagana.formats.stored.exemplar_table import exemplar_to_table, exemplars_from_list
from bagana.formats.stored.json_document import Entry, document_text, read_document, within
from bagana.formats.stored.melody_modes import with_modes
from bagana.formats.stored.model_table import tables_from_table, tables_to_table
from bagana.models.corpus.corpus import Corpus
from bagana.models.style import LeakTest, Style
from bagana.models.viewpoints.definitions import PITCH

FORMAT, VERSION = "bagana melodies", 3
_ENDING = ".melodies.json"
_OPTIONAL = (
    "melodies",
    "fingerprints",
    "exemplars",
    "rare figures",
    "template",
    "chains",
    "style",
    "shared_chains",
    "leak_test",
)
MISMATCH = (
    "These are not the melodies that the style beside them learned: they come from another "
    "training, or have been changed. Train again, or remove this file."
)


def companion_path(style_path: Path) -> Path:
    """`reels.melodies.json` for `reels.json`."""
    return style_path.with_name(style_path.stem + _ENDING)


def check_style_name(path: Path) -> None:
    """Refuse to save a style where another style's companion would be."""
    if path.name.lower().endswith(_ENDING):
        raise InputError(f"{path}: names that end in {_ENDING} are for companion files. Rename it.")


def is_held_whole(style: Style) -> bool:
    """Whether the companion holds all of the style, since it is not known to be safe to share."""
    return style.is_private or style.leak_test is LeakTest.DUE


def companion_text(style: Style) -> str:
    """All that the style file leaves out."""
    content: dict[str, object] = {"seal": _seal(style)}
    if is_held_whole(style):
        content["leak_test"] = style.leak_test.value
        content["style"] = style_table.style_to_table(style)
        if style.shared_chains is not None:
            content["shared_chains"] = list(map(style_table.chain_to_table, style.shared_chains))
    else:
        content["template"] = style_table.template_to_entry(style)
        content["chains"] = style.shared_chains and list(
            map(style_table.chain_to_table, style.chains)
        )
    content["fingerprints"] = sorted(style.fingerprints)
    content["exemplars"] = list(map(exemplar_to_table, style.exemplars)) or None
    content["rare figures"] = tables_to_table(style.rare_figures) or None
    if corpus := style.corpus:
        content["melodies"] = {
            "alphabet": [to_json(symbol) for symbol in corpus.alphabet],
            "titles": [title.encode(errors="replace").decode() for title in corpus.titles],
            "modes": [" ".join(modes) for modes in corpus.modes],
            "notes": [melody.hex() for melody in corpus.melodies],
        }
    return document_text(FORMAT, VERSION, content)


@contextmanager
def companion_document(path: Path, version: int) -> Iterator[Entry]:
    """Open a companion, whose version must be its style's. Errors inside name the file."""
    data = read_bytes(path)
    with within(f"its companion {path.name}"):
        saved, document = read_document(decode(data), FORMAT, VERSION)
        if saved != version:
            raise InputError(MISMATCH)
        yield document


def with_companion(shared: Style | None, path: Path, version: int) -> Style:
    """The whole style, from what its own file held, if anything, and its companion."""
    with companion_document(path, version) as document:
        fields = document.fields(("seal",), _OPTIONAL)
        if "style" in fields:
            style = _whole(shared, fields, version)
        elif shared:
            style = _completed(shared, fields)
        else:
            raise InputError(MISMATCH)
        exemplars = exemplars_from_list(fields.get("exemplars", Entry([])).value)
        rare = tables_from_table(fields.get("rare figures", Entry({})), PITCH)
        style = evolve(
            style, fingerprints=fingerprints_from(fields), exemplars=exemplars, rare_figures=rare
        )
        if "melodies" in fields:
            melodies = fields["melodies"].fields(("alphabet", "titles", "notes"), ("modes",))
            alphabet = style_table.alphabet_from(melodies["alphabet"], style.key)
            style = evolve(style, corpus=corpus_from(melodies, alphabet))
        has_stray_modes = style.corpus and style.corpus.is_pitched and not style.key
        if has_stray_modes or fields["seal"].text() != _seal(style):
            raise InputError(MISMATCH)
        return with_modes(style)


def fingerprints_from(fields: Mapping[str, Entry]) -> frozenset[str]:
    return frozenset(entry.text() for entry in fields.get("fingerprints", Entry([])).items())


def corpus_from(fields: Mapping[str, Entry], alphabet: Word) -> Corpus:
    """Titles and played notes: a note is its index in the alphabet, in hexadecimal."""
    titles = tuple(entry.text() for entry in fields["titles"].items())
    melodies = tuple(map(_melody, fields["notes"].items()))
    named = fields.get("modes", Entry([])).items()
    distinct = {entry.text(): entry for entry in reversed(named)}
    parsed = {text: entry.parsed(_modes) for text, entry in distinct.items()}
    modes = tuple(parsed[entry.value] for entry in named)
    if len(titles) != len(melodies) or len(modes) not in (0, len(titles)):
        raise InputError(MISMATCH)
    return Corpus(alphabet, titles, melodies, modes)


def _modes(text: str) -> tuple[str, ...]:
    return tuple(map(mode_named, text.split(" ")))


def _whole(substitute: Style | None, fields: Mapping[str, Entry], version: int) -> Style:
    """The style that a companion holds whole. The style file's own settings take precedence."""
    table = fields["style"].fields(style_table.REQUIRED, style_table.OPTIONAL)
    style, shared = style_table.style_from_fields(table), fields.get("shared_chains")
    result = fields.get("leak_test", Entry(LeakTest.PASSED.value))
    if result.value not in [each.value for each in LeakTest]:
        result.refuse("passed, failed or due")
    if shared or version == 2:
        style = evolve(style, shared_chains=style_table.chains_from_list(shared or Entry([])))
    style = evolve(style, leak_test=LeakTest(result.value))
    if not is_held_whole(style) or (substitute and style.leak_test is not LeakTest.FAILED):
        raise InputError(MISMATCH)
    if not substitute:
        return style
    if style_table.template_to_entry(substitute) is not None:
        style = evolve(style, template=substitute.template)
    return evolve(style.with_settings_of(substitute), substitute=substitute)


def _completed(style: Style, fields: Mapping[str, Entry]) -> Style:
    # A template that someone wrote into the style file takes precedence.
    if "template" in fields and style_table.template_to_entry(style) is None:
        style = evolve(style, template=style_table.template_from_entry(fields["template"]))
    if "chains" in fields and (chains := style_table.chains_from_list(fields["chains"])):
        style = evolve(style, chains=chains, shared_chains=style.chains)
    return style


def _seal(style: Style) -> str:
    """A hash that ties the melodies to their counts. Other keys can be edited without harm."""
    chains, corpus = (*style.chains, *(style.shared_chains or ())), style.corpus
    counted = [(spelled(chain.alphabet), chain.counts) for chain in chains]
    if style.substitute:
        counted += [(spelled(chain.alphabet), chain.counts) for chain in style.substitute.chains]
    return digest(counted, corpus and (spelled(corpus.alphabet), corpus.melodies))


def _melody(entry: Entry) -> bytes:
    try:
        return bytes.fromhex(entry.value)
    except (TypeError, ValueError):
        entry.refuse("two hexadecimal digits a note")
