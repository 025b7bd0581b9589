"""Self-contained HTML pages, from the templates beside this file.

A template extends `base.html` and fills the blocks `title`, `main` and, if it likes, `style`.
Every value is escaped. `{{ score(tune) }}` draws a score with its player, and `{{ x | number }}`
shows a figure that may be None or infinite. `page.css` lists the classes on offer.
"""

import math
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bagana.core.tunes.tune import Tune
from bagana.core.version import VERSION
from bagana.formats.notation.markings import bylines, small_print
from bagana.formats.safe_text import one_line
from bagana.formats.svg.pages import Press
from bagana.report.scores import Scores
from bagana.report.surprise_curve import SurpriseCurve


def _number(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "–"
    if isinstance(value, int):
        return f"{value:,}"
    return "∞" if math.isinf(value) else f"{value:,.{digits}f}"


def _shown(value: object) -> object:
    return one_line(value) if type(value) is str and not value.isprintable() else value


@cache
def environment_of(package: str) -> Environment:
    """The templates of a package, which escape every value."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = _number
    environment.globals["version"] = VERSION
    return environment


def score_html(
    scores: Scores, tune: Tune, picture: Markup, name: str = "", sheet: str = ""
) -> Markup:
    """A tune's engraved `picture` under a player, labelled with `name` or else the tune's title.

    Its credits and further verses stand round it. `sheet` is the same tune as a finger sheet.
    """
    template = environment_of("bagana.report").get_template("score.html")
    name, music = scores.distinct(name or tune.title), scores.music(tune)
    voices = tune.arrangement
    text = {
        "parts": voices and [voices.melody_name, *(voice.name for voice in voices.voices)],
        "heading": bylines(tune),
        "verses": tune.further_verses,
        "small_print": small_print(tune),
    }
    return Markup(template.render(text, name=name, picture=picture, sheet=sheet, music=music))


def render(template: str, **context: object) -> str:
    """Fill one of the templates."""
    scores, press = Scores(), Press()

    def score(
        tune: Tune, curve: SurpriseCurve | None = None, name: str = "", sheet: str = ""
    ) -> Markup:
        return score_html(scores, tune, scores.place(press, tune, curve), name, sheet)

    page = environment_of("bagana.report").get_template(template)
    with press:
        return scores.filled(page.render(context, score=score, page_scores=scores))
