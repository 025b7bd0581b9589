"""Which real tunes can stand in a fair test of a style."""

from collections.abc import Sequence

from bagana.core.errors import InputError
from bagana.core.tunes.tune import Notice, Tune
from bagana.listening.plain import played_bars
from bagana.models.corpus.selection import left_out
from bagana.models.corpus.variants import variant_groups, variants_in
from bagana.models.style import Style, fingerprint

_FEWEST_BARS, _MOST_BARS, _MOST_NOTES = 4, 96, 1_000


def check_style(style: Style) -> None:
    """Refuse a style that composes no whole tunes, or cannot say which tunes it learned."""
    if style.lacks_companion:
        raise InputError(
            "The style came without its companion file, so there is no telling which tunes it "
            "learned. Keep the two files together, or learn the style again.",
            "style",
        )
    if not (style.model and style.forms and style.corpus):
        why = "A listening test needs a style that has learned whole tunes. Train one, and name it."
        raise InputError(why, "style")


def fair_tunes(tunes: Sequence[Tune], style: Style) -> tuple[list[Tune], list[Notice]]:
    """The tunes that the style can match and has not met, each once; and why not the others."""
    assert style.corpus
    reasons = [_unsuited(tune, style) for tune in tunes]
    skipped = [left_out(tune, why) for tune, why in zip(tunes, reasons, strict=True) if why]
    suited = [tune for tune, why in zip(tunes, reasons, strict=True) if not why]
    if not suited:
        return [], skipped
    firsts: dict[int, Tune] = {}
    sources, groups = variants_in(style.corpus, suited), variant_groups(suited).tolist()
    for tune, source, group in zip(suited, sources, groups, strict=True):
        if source is not None:
            skipped.append(left_out(tune, f"The style learned a variant of it, {source}."))
        elif group in firsts:
            first = firsts[group].origin or firsts[group].title
            skipped.append(left_out(tune, f"It is much the same tune as {first}."))
        else:
            firsts[group] = tune
    return list(firsts.values()), skipped


def _unsuited(tune: Tune, style: Style) -> str | None:
    assert style.forms
    metre = tune.rhythm[0].metre.counted
    if tune.is_generated:
        return "It says that bagana made it, so it is not a real tune."
    if fingerprint(tune.notes, tune.key) in style.fingerprints:
        return "The style learned it."
    if not (style.key if tune.key else set(tune.notes) <= set(style.alphabet)):
        return "Its notes are of another kind than the style's."
    if tune.key and tune.key.mode not in style.forms.modes:
        return f"The style has no tune in {tune.key.mode}."
    if metre not in style.forms.metres:
        return f"The style has no tune in {metre}."
    if len(tune.form.played) > _MOST_NOTES:
        return f"As played, it has over {_MOST_NOTES:,} notes, which is too long for a listener."
    try:
        bars = played_bars(tune)
    except InputError as error:
        return str(error)
    if not _FEWEST_BARS - 1 < bars <= _MOST_BARS:
        return f"As played, it has {bars:.0f} bars. A test takes {_FEWEST_BARS} to {_MOST_BARS}."
    return None
