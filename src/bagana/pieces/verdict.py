"""What a style's critic makes of a tune, as a figure and in words."""

from statistics import NormalDist

from bagana.core.tunes.tune import Tune
from bagana.models.style import Style

# Nine in ten of a style's own tunes lie within this many standard deviations.
_TYPICAL = 1.645


def critic_metric(style: Style, tune: Tune) -> float | None:
    """The standard deviations by which a tune scores above the style's typical one, if known."""
    if not style.critic or not style.model:
        return None
    from bagana.models.melody.critic import deviation

    return deviation(style.critic, style.model.symbols, tune)


def verdict(deviation: float | None) -> str:
    """The metric `critic` as a sentence. It cannot say whether a tune is of the style at all."""
    if deviation is None:
        return ""
    share = min(max(NormalDist().cdf(deviation), 0.01), 0.99)
    amount = "many" if deviation < -_TYPICAL else "few"
    finding = f"{amount} of the signs that give a composed tune away"
    if deviation > _TYPICAL:
        finding = "the style's habits overdone"
    return (
        f"The style's critic finds {finding}: "
        f"this one scores above about {share:.0%} of the style's real tunes."
    )
