"""What the ledger keeps of a line's text."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np

from bugrank.extractors.comments import Code
from bugrank.extractors.endings import UNKNOWN, Dialect, script_dialect
from bugrank.extractors.form.gists import gists_of
from bugrank.extractors.inline_tests import may_open_tests
from bugrank.extractors.kinds import kinds_of
from bugrank.extractors.sources import source_text
from bugrank.extractors.versions import code_of
from bugrank.miners.lines.ledger import LARGEST_BYTE

_CONDITION = re.compile(
    rb"[\s}]*+(?:(?:(?:els?e?\s?)?if|unless|while|until|for|foreach|case|when|switch|match|catch|except|rescue|guard)\b"
    rb"|[^&|?]*+(?:&&|\|\||\? ))"
)


class Text(NamedTuple):
    lines: list[bytes]
    code: Code


class Traits(NamedTuple):
    """An entry for each of some lines. All but the first are columns of `ledger.Lines`."""

    code: list[bytes]
    key: array[int]
    length: array[int]
    open_after: array[int]
    indent: array[int]
    has_condition: array[int]
    kind: array[int]
    gist: array[int]
    may_open_test: array[int]

    def part(self, start: int, stop: int) -> Traits:
        return Traits._make([values[start:stop] for values in self])


def traits_of(texts: Sequence[Text], dialect: Dialect) -> Traits:
    """Describe the lines of some texts, one after the other. Lines recur, so many at once are quicker."""
    lines = list(chain.from_iterable(text.lines for text in texts))
    code = list(chain.from_iterable(text.code.lines for text in texts))
    open_after = array("B", b"".join([bytes(text.code.open_after) for text in texts]))
    place_of: dict[bytes, int] = {}
    places = np.array([place_of.setdefault(line, len(place_of)) for line in code], int)
    different = list(place_of)
    has_condition = [bool(kept and _CONDITION.match(line)) for line, kept in zip(lines, code, strict=True)]
    return Traits(
        code=[different[place] for place in places.tolist()],  # one object for equal lines is less to send
        key=array("I", list(map(crc32, code, open_after))),
        length=_as_bytes(_lengths(code)),
        open_after=open_after,
        indent=_as_bytes(_lengths(lines) - _lengths(map(bytes.lstrip, lines))),
        has_condition=array("B", bytes(has_condition)),
        kind=_as_bytes(np.frombuffer(kinds_of(different, dialect), np.uint8)[places]),
        gist=array("I", gists_of(different, dialect)[places].tobytes()),
        may_open_test=_as_bytes(np.frombuffer(may_open_tests(different), np.uint8)[places]),
    )


def read_whole(text: bytes, dialect: Dialect) -> Text:
    return Text(lines_of(text), code_of(text.removesuffix(b"\n"), dialect) if text else Code([], []))


def lines_of(text: bytes) -> list[bytes]:
    return text.removesuffix(b"\n").split(b"\n") if text else []


def line_keys(content: bytes, dialect: Dialect) -> np.ndarray:
    """Give the key that each line of a file would get in the ledger."""
    dialect = script_dialect(content) if dialect == UNKNOWN else dialect
    return np.array(list(map(crc32, *read_whole(source_text(content, dialect) or b"", dialect).code)), np.uint32)


def _lengths(texts: Iterable[bytes]) -> np.ndarray:
    return np.fromiter(map(len, texts), np.int32)


def _as_bytes(numbers: np.ndarray) -> array[int]:
    return array("B", np.minimum(numbers, LARGEST_BYTE).astype(np.uint8).tobytes())
