"""A number for each line that no formatter changes in sum. Code with another sum needs no closer look."""

from functools import cache

import numpy as np

from ..endings import Dialect
from .styles import style_of

_SPREAD = 2654435761  # an odd number that scatters small ones


def gists_of(code_lines: list[bytes], dialect: Dialect) -> np.ndarray:
    """Add up a weight for each byte. Upper and lower case weigh the same, and what a formatter may drop nothing."""
    if not code_lines:
        return np.zeros(0, np.uint32)
    code = b"\n".join([b"", *code_lines])
    if dialect.family == "js":  # see `_in_javascript` in imports.py
        code = code.replace(b"type", b"")
    text = np.frombuffer(code, np.uint8)
    return np.add.reduceat(_weights(dialect).take(text), np.flatnonzero(text == ord("\n")), dtype=np.uint32)


@cache
def _weights(dialect: Dialect) -> np.ndarray:
    loose = b" \n" + style_of(dialect).loose_bytes
    return np.array(
        [0 if byte in loose else (byte * _SPREAD) ** 3 % 2**31 >> 11 for byte in bytes(range(256)).lower()], np.uint32
    )
