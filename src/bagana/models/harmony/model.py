"""The chord weights learned from a corpus."""

from attrs import frozen


@frozen(cache_hash=True)
class HarmonyModel:
    """Weights that take the place of those from music theory. `crf` describes each named table."""

    tables: tuple[tuple[str, tuple[float, ...]], ...] = ()
