"""Which unit each line of a file belongs to."""

import re
from collections.abc import Sequence

from .records import Spans

NO_UNIT = -1
_IN_RUST_TESTS = re.compile(r"(?:^|\.)(?:\w+_)?tests?\.")


def owners_of_lines(units: Sequence[Spans], lines: int) -> list[int]:
    """For each line, counted from 0, the index of the innermost unit that holds it."""
    owners = [NO_UNIT] * lines
    spans = [(first - 1, min(last, lines), index) for index, unit in enumerate(units) for first, last in unit]
    for start, end, index in sorted(spans, key=lambda span: span[0] - span[1]):
        owners[start:end] = [index] * (end - start)
    return owners


def is_test(path: str, name: str) -> bool:
    """Rust keeps its tests in a module of the file that they test."""
    return path.lower().endswith(".rs") and bool(_IN_RUST_TESTS.search(name))
