"""Code as tokens, with its literals in one spelling."""

import re
from functools import cache
from typing import NamedTuple

from ..comments import LITERAL, read_pieces
from ..endings import Dialect
from .spelling import joined_strings, number_token, string_token
from .styles import Style, style_of

_OPERATOR = (
    rb"\.\.\.|\?\.(?!\d)|[=!]==?|[-=|]>|<-|&\.|;;|\?:|::|\+\+|--|(?:\*\*|//|&&|\|\||\?\?|<<|>>>?|[-+*/%&|^<>:])=?"
)
_NUMBER = rb"(?:0[xX]\w*|\d[\d_]*(?:\.(?![.a-zA-DF-IK-Z_]))?[\d_]*|\.\d[\d_]*)(?:(?<=[\d.])[eE][-+]?\d+)?\w*"
# Spaces are gone by now, so these would swallow the sign of `a < -1` and of `a & .5`.
_NOT_IN = {"py": (b"<-", rb"&\.", b"::", rb"\?:", rb"\+\+", b"--"), "js": (b"<-", rb"&\.", b"::", rb"\?:", b";;")}
_PYTHON_PREFIX = re.compile(rb"(?i:[bft]?r|r[bft]|[bftu])")


class Tokens(NamedTuple):
    """An entry for each token. Rows count from 0."""

    words: list[bytes]
    rows: list[int]  # on which it starts
    last_rows: list[int]

    def add(self, word: bytes, row: int, last_row: int) -> None:
        self.words.append(word)
        self.rows.append(row)
        self.last_rows.append(last_row)

    def starts_line(self, at: int) -> bool:
        return at > 0 and self.rows[at] > self.last_rows[at - 1]

    def without(self, dropped: set[int]) -> "Tokens":
        if not dropped:
            return self
        kept = [at for at in range(len(self.words)) if at not in dropped]
        return Tokens(
            [self.words[at] for at in kept], [self.rows[at] for at in kept], [self.last_rows[at] for at in kept]
        )


def is_name(word: bytes) -> bool:
    """Keywords are names too, and so are numbers."""
    return word[:1].isalnum() or word[:1] in (b"_", b"$") or word[:1] > b"\x7f"


def is_string(word: bytes) -> bool:
    return word[-1:] in (b'"', b"'", b"`") and len(word) > 1


@cache
def _pattern(style: Style) -> re.Pattern[bytes]:
    operator = _OPERATOR
    for sign in _NOT_IN.get(style.grammar, ()):
        operator = operator.replace(b"|%s|" % sign, b"|")
    if style.grammar in ("js", "rs"):  # two lists of generics may end together, or on a line each
        operator = rb">(?=>)|" + operator
    # A space that is left has a meaning. Between two names, that is only to keep them apart.
    space = rb" (?:(?<!\w )|(?![\w$\x80-\xff]))" if style.grammar in ("", "c") else b"(?!)"
    return re.compile(rb"[a-zA-Z_$\x80-\xff][\w$\x80-\xff]*|[][(){},\n\0]|%s|%s|%s|[^ ]" % (_NUMBER, operator, space))


def read_tokens(text: bytes, dialect: Dialect) -> Tokens:
    """Leave out comments. A backslash that joins two lines stays."""
    style, pieces = style_of(dialect), read_pieces(text, dialect)
    literals = zip(pieces.literals, pieces.is_comment, strict=True)
    respells_numbers = style.grammar in ("py", "js", "go")
    tokens, row = Tokens([], [], []), -1
    words, rows, last_rows = tokens
    for word in _pattern(style).findall(LITERAL.join(pieces.code)):
        if word == b"\n":
            row += 1
        elif word == LITERAL:
            literal, is_comment = next(literals)
            last_row = row + literal.count(b"\n")
            if not is_comment:
                _add_string(tokens, literal, style, max(row, 0), last_row)
            row = last_row
        elif row >= 0:  # `read_pieces` puts a row above the text
            words.append(number_token(word, style) if respells_numbers and b"." < word < b":" else word)
            rows.append(row)
            last_rows.append(row)
    return tokens


def _add_string(tokens: Tokens, literal: bytes, style: Style, row: int, last_row: int) -> None:
    words, rows, last_rows = tokens
    prefix = b""
    if style.grammar == "py" and words and rows[-1] == row and _PYTHON_PREFIX.fullmatch(words[-1]):
        prefix = words.pop()
        del rows[-1], last_rows[-1]
    tokens.add(string_token(literal, prefix, style), row, last_row)


def with_strings_joined(tokens: Tokens) -> Tokens:
    """In C and Python, strings that stand side by side are one."""
    words, dropped, first = tokens.words, set(), 0
    for at, word in enumerate(words):
        if at and word[-1:] == b'"' == words[first][-1:] and (joined := joined_strings(words[first], word)):
            words[first], tokens.last_rows[first] = joined, tokens.last_rows[at]
            dropped.add(at)
        else:
            first = at
    return tokens.without(dropped)
