"""Line breaks as tokens, where they end a statement. A semicolon that says no more than a line break goes."""

from collections.abc import Iterator

from ..endings import Dialect
from .styles import CLOSERS, OPENERS, Style, style_of, words
from .tokens import Tokens

BREAK = b"\n"
# In Python, a statement starts with this, and then with a token for each block that it enters or leaves.
START, DEEPER, SHALLOWER = b"\n=", b"\n>", b"\n<"
NESTING = (START, DEEPER, SHALLOWER)
# There, the `in` of a loop is no operator, and these pairs of words are one.
LOOP_IN = b"for in"
_PAIRS = {(b"is", b"not"), (b"not", b"in")}
_COMPOUND = words("if elif else for while def class try except finally with async")
# In JavaScript, a line break after one of these ends the statement, whatever follows.
_ENDED_BY_A_BREAK = words("return throw break continue yield async")


def with_breaks(tokens: Tokens, text: bytes, dialect: Dialect) -> Tokens:
    style = style_of(dialect)
    if dialect.layout == "nesting":
        return _in_python(tokens, text.split(b"\n"))
    if dialect.layout == "free":
        return _in_directives(tokens) if style.grammar == "c" else tokens
    if style.grammar == "js":
        return _in_javascript(tokens)
    return _in_lines(tokens, style, separator=b" " if dialect.layout == "lists" else BREAK)


def _joins_lines(tokens: Tokens, at: int) -> bool:
    return tokens.words[at] == b"\\" and (at + 1 == len(tokens.words) or tokens.starts_line(at + 1))


def _in_directives(tokens: Tokens) -> Tokens:
    """Only a directive of the preprocessor ends with its line."""
    if b"#" not in tokens.words and b"\\" not in tokens.words:
        return tokens
    result, in_directive, last_row = Tokens([], [], []), False, 0
    for at, (word, row, own_last_row) in enumerate(zip(*tokens, strict=True)):
        if in_directive and row > last_row:
            result.add(BREAK, last_row, last_row)
            in_directive = False
        if _joins_lines(tokens, at):
            in_directive, last_row = True, row + 1
        else:
            in_directive, last_row = in_directive or word == b"#", own_last_row
            result.add(word, row, own_last_row)
    return result


def _in_lines(tokens: Tokens, style: Style, separator: bytes) -> Tokens:
    result, last_row, in_loop_head = Tokens([], [], []), 0, False
    for at, (word, row, own_last_row) in enumerate(zip(*tokens, strict=True)):
        if _joins_lines(tokens, at):
            last_row = row + 1
            continue
        if word == b" " and (at + 1 == len(tokens.words) or tokens.starts_line(at + 1)):  # before a comment
            continue
        in_loop_head = word == b"for" or (in_loop_head and row == last_row and word != b"{")
        if word == b";" and style.optional_semicolons and not in_loop_head and tokens.words[at + 1 : at + 2] != [b"{"]:
            last_row = -1
            continue
        goes_on = not result.words or result.words[-1] in style.goes_on_after or word in style.goes_on_before
        if row > last_row and not goes_on:
            result.add(separator, result.last_rows[-1], result.last_rows[-1])
        result.add(word, row, own_last_row)
        last_row = own_last_row
    return result


def _in_javascript(tokens: Tokens) -> Tokens:
    """Put in the semicolons that a reader of tokens alone would miss. marks.py drops those that it would not."""
    result, before = Tokens([], [], []), [b"", b"", *tokens.words]
    for at, token in enumerate(zip(*tokens, strict=True)):
        is_ended = (before[at + 1] in _ENDED_BY_A_BREAK and before[at] != b".") or token[0] in (b"++", b"--")
        if is_ended and tokens.starts_line(at) and b";" not in (token[0], before[at + 1]):
            result.add(b";", result.last_rows[-1], result.last_rows[-1])
        result.add(*token)
    return result


def _in_python(tokens: Tokens, lines: list[bytes]) -> Tokens:
    """The text must start with a statement. A body on its head's line stands deeper than that."""
    result, depth, last_row, head = Tokens([], [], []), 0, -1, b""
    column, inline_column, loops, columns = 0.0, None, list[int](), list[float]()
    for at, (word, row, own_last_row) in enumerate(zip(*tokens, strict=True)):
        if word == b"\\" and _joins_lines(tokens, at):
            last_row = row + 1
            continue
        if word == b";" and not depth:
            inline_column = column
            continue
        if not depth and (row > last_row or inline_column is not None):
            own = len(lines[row][: -len(lines[row].lstrip())].expandtabs()) if row > last_row else inline_column or 0.0
            for mark in (START, *_steps_to(own, columns)):
                result.add(mark, row, row)
            column, inline_column, head = own, None, word
        last_row = own_last_row
        if word in OPENERS:
            depth += 1
        elif word in CLOSERS:
            depth = max(depth - 1, 0)
        elif word == b"lambda" and not depth:
            head = b""  # the next colon is its own
        elif word == b":" and not depth and head in _COMPOUND:
            inline_column = column + 0.5
        elif word == b"for":
            loops.append(depth)
        elif word == b"in" and loops[-1:] == [depth]:
            word = LOOP_IN
            loops.pop()
        elif (result.words[-1], word) in _PAIRS:
            result.words[-1] += b" " + word
            result.last_rows[-1] = row
            continue
        result.add(word, row, own_last_row)
    result.add(START, max(last_row, 0), max(last_row, 0))
    return result


def _steps_to(column: float, columns: list[float]) -> Iterator[bytes]:
    """Go to a statement's column. `columns` has those of the open blocks, which may lack the outer ones."""
    if columns and column > columns[-1]:
        yield DEEPER
    elif columns and column < columns[0]:
        yield from [SHALLOWER] * int(len(columns) + columns[0] - column)
    elif columns:
        yield from (SHALLOWER for each in columns if each > column)
    columns[:] = [*(each for each in columns if each < column), column]
