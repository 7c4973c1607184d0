"""Imports that stand together, as a sorted list of what they bring in."""

import re
from collections.abc import Callable, Iterator

from .breaks import BREAK, START
from .styles import words
from .tokens import Tokens, is_name, is_string

_Entry = tuple[bytes, int]  # a name with its module, and the index of its last token
_Statement = tuple[int, list[_Entry]]  # the index after its last token, and its entries
_FIRST_WORDS = words("import from use")
_TYPE_MARK = re.compile(rb" type(?= (?!as \w+$))")


def with_imports_sorted(tokens: Tokens, language: str) -> Tokens:
    """Each name that is imported becomes one token, whichever statement brings it."""
    read = _READERS.get(language)
    if read is None or _FIRST_WORDS.isdisjoint(tokens.words):
        return tokens
    result, at, entries = Tokens([], [], []), 0, dict[bytes, int]()
    padded = [*tokens.words, b"", b""]
    while at <= len(tokens.words):
        if statement := read(padded, at):
            at = min(statement[0], len(tokens.words))
            entries |= statement[1]
            continue
        for entry, last in sorted(entries.items()):
            result.add(b"import " + entry, tokens.rows[last], tokens.rows[last])
        entries.clear()
        if at < len(tokens.words):
            result.add(tokens.words[at], tokens.rows[at], tokens.last_rows[at])
        at += 1
    return result


def _find(tokens: list[bytes], start: int, is_wanted: Callable[[bytes], bool]) -> int:
    return next(at for at in range(start, len(tokens)) if not tokens[at] or is_wanted(tokens[at]))


def _listed(tokens: list[bytes], start: int, end: int, prefix: bytes) -> Iterator[_Entry]:
    """Split a list of names, in which braces may hold further lists."""
    prefixes, name = [prefix], b""
    for at, word in enumerate([*tokens[start:end], b","], start):
        if word == b"{":
            prefixes.append(prefixes[-1] + name + b" {")
            name = b""
        elif word in (b",", b"}", BREAK):
            if name:
                yield prefixes[-1] + name, at - 1
            name = b""
            if word == b"}" and prefixes[1:]:
                prefixes.pop()
        elif word not in (b"(", b")"):
            name += b" " + word


def _in_python(tokens: list[bytes], at: int) -> _Statement | None:
    """The first import of a block has the block's tokens before it, and no start of its own."""
    start = at + (tokens[at] == START)
    is_first_of_block = start == at and tokens[at - 1].startswith(BREAK)
    if tokens[start] not in (b"import", b"from") or not (start > at or is_first_of_block):
        return None
    end = _find(tokens, start, START.__eq__)
    keyword = _find(tokens, start, lambda word: word in (b"import", START))
    # Which of two stars comes last decides what a name means.
    if keyword == end or b"*" in tokens[keyword:end]:
        return None
    return end, list(_listed(tokens, keyword + 1, end, b"".join(tokens[start:keyword])))


def _in_javascript(tokens: list[bytes], at: int) -> _Statement | None:
    """An import that names nothing is there for its effect, so it keeps its place.

    To mark an import as that of a type changes nothing that runs.
    """
    if (
        tokens[at] != b"import"
        or tokens[at - 1] == b"."
        or not (is_name(tokens[at + 1]) or tokens[at + 1] in (b"{", b"*"))
    ):
        return None
    module = _find(tokens, at, lambda word: is_string(word) or word in (b"=", b";", b"("))
    if tokens[module - 1] != b"from" or not is_string(tokens[module]):
        return None
    entries = [(_TYPE_MARK.sub(b"", name), last) for name, last in _listed(tokens, at + 1, module - 1, tokens[module])]
    return (module + 1 + (tokens[module + 1] == b";"), entries) if entries else None


def _in_rust(tokens: list[bytes], at: int) -> _Statement | None:
    start = at + (tokens[at] == b"pub")
    # An attribute above it is meant for this one alone.
    if tokens[start] != b"use" or not is_name(tokens[start + 1]) or tokens[at - 1] in (b"]", b")", b"pub"):
        return None
    end = _find(tokens, start, b";".__eq__)
    entries = _listed(tokens, start + 1, end, b"".join(tokens[at:start]))
    return end + 1, [(name.replace(b" {", b""), last) for name, last in entries]


def _in_go(tokens: list[bytes], at: int) -> _Statement | None:
    if tokens[at] != b"import" or tokens[at + 1] != b"(":
        return None
    end = _find(tokens, at, b")".__eq__)
    return end + 1, list(_listed(tokens, at + 2, end, b""))


_READERS = {"py": _in_python, "js": _in_javascript, "rs": _in_rust, "go": _in_go}
