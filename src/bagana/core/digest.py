"""A short hash of a value's content, the same in every process."""

import hashlib
from collections.abc import Iterator

import attrs
import numpy as np


def digest(*values: object) -> str:
    """Twelve hexadecimal digits for frozen values made of arrays, tuples, text and numbers."""
    state = hashlib.blake2s(digest_size=6)
    for part in _parts(values):
        state.update(part)
    return state.hexdigest()


def _parts(value: object) -> Iterator[bytes]:
    if isinstance(value, np.ndarray):
        yield f"{value.shape}".encode() + value.astype("<f8").tobytes()
    elif attrs.has(kind := type(value)):
        fields = attrs.fields(kind)
        yield from _parts(tuple(getattr(value, field.name) for field in fields if field.eq))
    elif isinstance(value, tuple):
        yield b"("
        for item in value:
            yield from _parts(item)
        yield b")"
    else:
        # A file may give 1 back as 1.0.
        yield f"{float(value) if isinstance(value, int | np.number) else value!r},".encode()
