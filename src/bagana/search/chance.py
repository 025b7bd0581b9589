"""Random numbers inside kernels, from a state that belongs to one search."""

from typing import Any

import numpy as np

from bagana.search.compiling import inlined


@inlined
def below(status: Any, count: int) -> Any:
    """A whole number from 0 to `count` - 1 (at most 2**31), by SplitMix64."""
    status.random += np.uint64(0x9E3779B97F4A7C15)
    bits = status.random
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (np.int64(bits >> np.uint64(32)) * count >> 32) & 0x7FFFFFFF


@inlined
def uniform(status: Any) -> Any:
    """A number from 0 up to, but never, 1."""
    return below(status, 1 << 31) / (1 << 31)
