"""Columns of numbers as one cache entry. Neither writing nor reading copies them."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

_ALIGNMENT = 8


def as_parts(columns: Sequence[np.ndarray]) -> Iterator[bytes | memoryview]:
    """Yield a line that says each column's type and length, and then the columns."""
    header = json.dumps([(column.dtype.str, len(column)) for column in columns]).encode()
    yield len(header).to_bytes(_ALIGNMENT) + header + _padding(len(header))
    for column in columns:
        yield np.ascontiguousarray(column).view(np.uint8).data
        yield _padding(column.nbytes)


def from_parts(data: bytes) -> list[np.ndarray]:
    """View the columns that `as_parts` wrote. They cannot be changed."""
    end = _ALIGNMENT + int.from_bytes(data[:_ALIGNMENT])
    columns = []
    for dtype, length in json.loads(data[_ALIGNMENT:end]):
        start = end + len(_padding(end))
        columns.append(np.frombuffer(data, dtype, length, start))
        end = start + columns[-1].nbytes
    return columns


def _padding(size: int) -> bytes:
    return bytes(-size % _ALIGNMENT)
