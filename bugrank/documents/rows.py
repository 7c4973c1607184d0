"""Rows that are made while they are written out, for a list too long to hold."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

Row = TypeVar("Row")


class LazyRows(Generic[Row]):
    """Stands for a list at the top of a document. `make` must not need git, as the study is closed by then."""

    def __init__(self, keys: Sequence[int], make: Callable[[int], Row]) -> None:
        self._keys, self._make = keys, make

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Row]:
        return map(self._make, self._keys)
