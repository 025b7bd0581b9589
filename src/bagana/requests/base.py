"""A base: a larger style from whose weights the learning of a few tunes starts."""

from bagana.core.errors import InputError
from bagana.core.music.symbols import Word, spelled
from bagana.models.style import Style

BASE_HELP = "A larger style of a like kind, to start from what it learned."


def check_base(base: Style, symbols: Word) -> None:
    """Refuse a base that does not suit tunes with these symbols. Pitched tunes have none."""
    model = base.model
    if model is None:
        why = "knows only which note follows which. Give a style that was learned from tunes."
    elif model.pitched != (not symbols):
        kinds = ("pitches", "fingers or other symbols")[:: 1 if model.pitched else -1]
        why = "is of {}, and these tunes are of {}.".format(*kinds)
    elif model.symbols != symbols:
        why = (
            f"has the symbols {spelled(model.symbols)}, and these tunes have {spelled(symbols)}. "
            "They must be the same, in the same order."
        )
    else:
        return
    raise InputError(f"The base, {base.name}, {why}", "base")


def base_symbols(base: Style | None) -> Word | None:
    """The alphabet that tunes have unless another is stated, if the base is of symbols."""
    return base.model.symbols or None if base and base.model else None


def shared_base(base: Style) -> Style:
    """What the base's own style file holds. A new style holds that too, and so no more."""
    from bagana.compose.old_styles import leak_tested

    if not (base := leak_tested(base)).is_shareable:
        raise InputError(
            f"The base, {base.name}, could give its tunes away, and so could a style that started "
            "from it. Train it again on more tunes, or learn all the tunes together.",
            "base",
        )
    return base.shareable()
