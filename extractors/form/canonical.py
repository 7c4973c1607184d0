"""Two texts, compared without what a formatter may change."""

from typing import NamedTuple

from ..alignment import Difference, differences, pairs_between
from ..endings import Dialect
from .brackets import Groups, drop_idle_brackets
from .breaks import NESTING, with_breaks
from .imports import with_imports_sorted
from .marks import drop_last_commas, tidy_javascript, tidy_rust
from .styles import style_of
from .tokens import Tokens, read_tokens, with_strings_joined


class Touched(NamedTuple):
    """The rows of one difference, counted from 0. One side may have none."""

    old_rows: set[int]
    new_rows: set[int]
    near: int  # the new row at which it starts
    is_nesting: bool  # whether only the depth of a statement differs


class Comparison(NamedTuple):
    differences: list[Touched]
    old_row_of: dict[int, int]  # for a new row, the old one in which its first unchanged token stood


def canonical_tokens(text: bytes, dialect: Dialect) -> Tokens:
    """Texts with equal tokens mean the same. The text may be a part of a file; in Python, whole statements."""
    style = style_of(dialect)
    tokens = with_breaks(read_tokens(text, dialect), text, dialect)
    if style.grammar in ("py", "c"):
        tokens = with_strings_joined(tokens)
    groups = Groups(tokens.words)
    drop_last_commas(groups, style)
    drop_idle_brackets(groups, style.grammar)
    if style.grammar == "js":
        tidy_javascript(groups)
    elif style.grammar == "rs":
        tidy_rust(groups)
    return with_imports_sorted(tokens.without(groups.dropped), style.grammar)


def compare_form(old: Tokens, new: Tokens) -> Comparison:
    found = [] if old.words == new.words else differences(old.words, new.words)
    old_row_of: dict[int, int] = {}
    for old_at, new_at in pairs_between(found, len(old.words)):
        old_row_of.setdefault(new.rows[new_at], old.rows[old_at])
    return Comparison([_rows_of(old, new, each) for each in found], old_row_of)


def _rows_of(old: Tokens, new: Tokens, difference: Difference) -> Touched:
    def rows(tokens: Tokens, start: int, end: int) -> set[int]:
        own = {row for at in range(start, end) for row in range(tokens.rows[at], tokens.last_rows[at] + 1)}
        # Where a side has no token, a line is touched only if the gap lies inside it.
        is_inside = 0 < start < len(tokens.words) and tokens.rows[start] == tokens.last_rows[start - 1]
        return own or ({tokens.rows[start]} if is_inside else set())

    old_start, old_end, new_start, new_end = difference
    is_nesting = set(NESTING).issuperset(old.words[old_start:old_end] + new.words[new_start:new_end])
    near = new.rows[min(new_start, len(new.rows) - 1)] if new.rows else 0
    return Touched(rows(old, old_start, old_end), rows(new, new_start, new_end), near, is_nesting)
