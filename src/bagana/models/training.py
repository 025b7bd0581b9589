"""What `train` gives: a style, with an account of every tune."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from attrs import asdict, field, frozen

from bagana.core.music.symbols import to_json
from bagana.core.tunes.tune import Notice, Tune
from bagana.models.chain.chain import Chain, RareWord
from bagana.models.chain.rare_words import WordTest
from bagana.models.portrait import ScaleCounts, scales_of
from bagana.models.style import Style


@frozen
class TuneCounts:
    """What became of the tunes that were read, and how many files or tunes could not be.

    `not_picked`, `other_mode` and `other_metre` are those that the caller's selection passed over.
    """

    learned: int
    duplicates: int
    unsuited: int
    not_picked: int
    other_mode: int
    other_metre: int
    unreadable: int

    @property
    def read(self) -> int:
        return sum(asdict(self).values()) - self.unreadable


@frozen
class Training:
    """A learned style, with how it came about.

    `held_out` has the title and the leave-one-out XE of each of the `tunes` that were learned.
    Takes and variants of one tune count as one of the `distinct` tunes. `skipped` says why each
    file or tune could not be used, and `passed_over` why the caller's own selection left each out.
    `left_out` has both, and `tally` counts them.
    `given_away` has the titles of the tunes that the style could compose again if it were shared,
    and `withheld` of those that the style file therefore did not learn. `base` is the name of any
    style that it started from.
    """

    style: Style
    tally: TuneCounts
    distinct: int
    test: WordTest
    tunes: tuple[Tune, ...] = field(repr=False)
    held_out: tuple[tuple[str, float], ...] = field(repr=False)
    given_away: tuple[str, ...] = field(repr=False)
    withheld: tuple[str, ...] = field(repr=False)
    notices: tuple[Notice, ...] = field(repr=False)
    skipped: tuple[Notice, ...] = field(repr=False)
    guessed: tuple[Notice, ...] = field(repr=False)
    inputs: tuple[Path, ...] = field(repr=False)
    passed_over: tuple[Notice, ...] = field(default=(), repr=False)
    base: str | None = field(default=None, repr=False)

    @property
    def left_out(self) -> tuple[Notice, ...]:
        """Every file or tune that was not learned, with the reason."""
        return (*self.skipped, *self.passed_over)

    @property
    def scales(self) -> ScaleCounts:
        """The scales that the tunes use and where they end, whatever their key signatures say."""
        return scales_of(self.tunes)

    def to_json(self) -> dict[str, Any]:
        """The training as plain data: what the command prints as JSON.

        >>> bagana.train(bagana.sample(count=3, seed=1)).to_json()["tunes"]
        3
        """
        style, scales = self.style, self.scales
        return {
            "tunes": self.tally.learned,
            "distinct": self.distinct,
            "duplicates": self.tally.duplicates,
            "tally": {"read": self.tally.read, **asdict(self.tally)},
            "modes": dict(style.modes),
            "scales": [
                {**asdict(scale), "degrees": list(scale.degrees), "finals": dict(scale.finals)}
                for scale in scales.used
            ],
            "scales_counted": scales.basis.counted,
            "metres": {str(metre): tunes for metre, tunes in style.metres},
            **_chain_json(style.chain),
            "other_chains": list(map(_chain_json, style.chains[1:])),
            "base": self.base,
            "max_copy": style.max_copy,
            "shareable": style.is_shareable,
            "given_away": list(self.given_away),
            "withheld": list(self.withheld),
            "generated": sum(tune.is_generated for tune in self.tunes),
            "digest": style.digest,
            "held_out": [{"title": title, "XE": bits} for title, bits in self.held_out],
            **{
                kind: list(map(asdict, getattr(self, kind)))
                for kind in ("notices", "skipped", "passed_over", "guessed")
            },
        }


def _chain_json(chain: Chain) -> dict[str, Any]:
    def words(found: Iterable[RareWord]) -> list[list[int | str]]:
        return [list(map(to_json, word.notes)) for word in found]

    names = list(map(str, chain.alphabet))
    rows = (dict(zip(names, row, strict=True)) for row in chain.transitions.tolist())
    return {
        "key": chain.key and str(chain.key),
        "E": chain.mean_xe,
        "alphabet": list(map(to_json, chain.alphabet)),
        "unwords": words(chain.unwords),
        "antipatterns": words(chain.antipatterns),
        "transitions": dict(zip(names, rows, strict=True)),
    }
