"""Brackets, and which round ones only wrap what binds tightly enough without them."""

from collections.abc import Iterator
from typing import NamedTuple

from .breaks import BREAK, LOOP_IN, NESTING
from .styles import CLOSERS, OPENERS, words
from .tokens import is_name, is_string

# How tightly things bind. A whole statement may be a bare tuple, and an element may be anything but that.
_STATEMENT, _ELEMENT, _ASSIGNMENT, _CHOICE = 0, 1, 2, 3
_PREFIX, _ATOM = 20, 30
_ASSIGNS = "= += -= *= /= %= &= |= ^= <<= >>= >>>= **= //= &&= ||= ??="
_ARITHMETIC = ("|", "^", "&"), ("<< >> >>>", "+ -", "* / // % @")


class Groups:
    """The brackets of a list of tokens, and which tokens are to go. Some brackets may have no partner in it."""

    def __init__(self, tokens: list[bytes]) -> None:
        self.words, self.dropped = tokens, set[int]()
        self.closer_of: dict[int, int] = {}  # inner ones first
        self.opener_of: dict[int, int] = {}
        opened = []
        for at, word in enumerate(tokens):
            if word in OPENERS:
                opened.append(at)
            elif word in CLOSERS and opened:
                self.closer_of[opened[-1]] = at
                self.opener_of[at] = opened.pop()

    def word(self, at: int) -> bytes:
        """Give an empty word beyond either end."""
        return self.words[at] if 0 <= at < len(self.words) else b""

    def kept_beside(self, at: int, step: int) -> int:
        at += step
        while at in self.dropped:
            at += step
        return at

    def inside(self, opener: int) -> Iterator[int]:
        """Yield the tokens that stand directly in a pair of brackets. An inner pair shows only as its opener."""
        at = opener + 1
        while at < self.closer_of[opener]:
            if at not in self.dropped:
                yield at
                at = self.closer_of.get(at, at)
            at += 1

    def drop_pair(self, opener: int) -> None:
        self.dropped |= {opener, self.closer_of[opener]}


class _Grammar(NamedTuple):
    """An expression may lose its brackets if it binds more tightly than the tokens on both sides of it."""

    inside: dict[bytes, int]
    left: dict[bytes, int]
    right: dict[bytes, int]


def _levels(first: int, *rows: str) -> dict[bytes, int]:
    return {word.replace(b"_", b" "): level for level, row in enumerate(rows, first) for word in words(row)}


def _python() -> _Grammar:
    comparisons, bits, sums = "< > <= >= == != <> in is is_not not_in", *_ARITHMETIC
    operators = _levels(_CHOICE, "if else", "or", "and", "not", comparisons, *bits, *sums) | _levels(
        _PREFIX, "~", "**", "await"
    )
    from_the_left = {word: operators[word] - 1 for word in words(" ".join(("or and", *bits, *sums)))}
    statement = dict.fromkeys((*NESTING, LOOP_IN, *words(_ASSIGNS)), _STATEMENT)
    return _Grammar(
        inside=operators | _levels(_ELEMENT, ", yield for as", ":= lambda : =") | {LOOP_IN: _ELEMENT, b".": _ATOM},
        left=operators
        | statement
        | _levels(
            _STATEMENT, "return del for yield with", "( [ { , : := -> assert elif while raise from except", "else"
        ),
        right=operators | from_the_left | statement | _levels(_ELEMENT, ") ] } , : as for async from"),
    )


def _javascript() -> _Grammar:
    comparisons, bits, sums = ("== != === !==", "< > <= >= in instanceof as satisfies"), *_ARITHMETIC
    binary = _levels(_CHOICE + 1, "|| ??", "&&", *bits, *comparisons, *sums)
    prefixes = _levels(_PREFIX, "! ~ typeof keyof void delete await ++ --")
    # Brackets after > may hold the arguments of a generic function.
    before = {word: level for word, level in binary.items() if not word.startswith(b">")}
    return _Grammar(
        inside=binary
        | prefixes
        | _levels(_ELEMENT, ", ;", f"{_ASSIGNS} => yield ...", "? :")
        | _levels(_ATOM - 1, "?. new", "."),
        left=before
        | prefixes
        | {word: binary[word] - 1 for word in words("&& ||")}
        | _levels(_ELEMENT, f"( [ {{ , ; : ? => ... {_ASSIGNS} return throw case yield default else"),
        right={word: level - 1 for word, level in binary.items()}
        | _levels(_ELEMENT, ") ] } , ; :", _ASSIGNS, "?")
        | {b"**": _PREFIX},
    )


# Their formatters only strip brackets that are doubled, or around a whole condition.
_CONDITIONS = _Grammar(
    {b",": _ELEMENT}, _levels(_ELEMENT, "( if while for switch match range") | {BREAK: _ATOM}, _levels(_ELEMENT, ") {")
)
_GRAMMARS = {"py": _python(), "js": _javascript(), "go": _CONDITIONS, "rs": _CONDITIONS}


def drop_idle_brackets(groups: Groups, language: str) -> None:
    if language not in _GRAMMARS:
        return
    for opener, closer in groups.closer_of.items():
        if groups.words[opener] != b"(":
            continue
        if closer == opener + 1:
            is_idle = _is_idle_and_empty(groups, opener, language)
        elif language == "js" and groups.word(closer + 1) == b"=>":
            inside = list(groups.inside(opener))
            is_idle = len(inside) == 1 and is_name(groups.words[inside[0]]) and groups.word(opener - 1) != b">"
        elif (left := _on_the_left(groups, opener, language)) is not None:
            is_idle = _binding(groups, opener, language) > max(left, _on_the_right(groups, opener, language))
        else:
            continue
        if is_idle:
            groups.drop_pair(opener)


def is_call(groups: Groups, opener: int, language: str) -> bool:
    """Whether a bracket holds arguments or an index, as it follows a value."""
    before = groups.word(opener - 1)
    if before in (b"!", b">"):  # of a macro, or of a generic function
        return language == "rs" and (before == b">" or is_name(groups.word(opener - 2)))
    is_keyword = before in _KEYWORDS and groups.word(opener - 2) not in (b".", b"?.", b"::")
    return before in CLOSERS or is_string(before) or (is_name(before) and not is_keyword)


_KEYWORDS = {word for grammar in _GRAMMARS.values() for word in grammar.left} | words(
    "let mut var final const print is"
)


def _on_the_left(groups: Groups, opener: int, language: str) -> int | None:
    """Give None where the bracket is no mere wrapper, or may not be."""
    before, earlier = groups.word(opener - 1), groups.word(opener - 2)
    if language == "py" and before in (b"case", b"match") and earlier in NESTING:
        return _STATEMENT if groups.word(groups.closer_of[opener] + 1) in (b":", b"if") else None
    level = _GRAMMARS[language].left.get(before)
    if level is None or earlier in (b".", b"?."):
        return None
    if before == b"(" and language == "py" and groups.closer_of.get(opener - 1) == groups.closer_of[opener] + 1:
        return _ELEMENT if is_call(groups, opener - 1, language) else _STATEMENT
    if before == b"if" and earlier in NESTING:
        return _ELEMENT
    follows_value = is_call(groups, opener - 1, language) and is_name(earlier) | (earlier in CLOSERS) | is_string(
        earlier
    )
    if before in (b"+", b"-", b"*") and not follows_value:
        return _PREFIX
    # Without them, the brace would start a block.
    return None if language == "js" and before == b"=>" and groups.word(opener + 1) == b"{" else level


def _on_the_right(groups: Groups, opener: int, language: str) -> int:
    closer = groups.closer_of[opener]
    after, level = groups.word(closer + 1), _GRAMMARS[language].right.get(groups.word(closer + 1))
    if language == "py" and (
        (after == b":" and groups.word(closer + 2) in NESTING) or (after == b")" and groups.word(opener - 1) == b"(")
    ):
        return _STATEMENT
    if level is not None:
        return level
    if language == "js" and is_name(after):  # it starts the next statement
        return _ELEMENT
    # What follows takes a member, calls or indexes, and so needs an atom.
    return _ATOM - 1 if language in ("py", "js") and after in (b".", b"?.", b"(", b"[") else _ATOM


def _binding(groups: Groups, opener: int, language: str) -> int:
    """Tell how tightly the loosest operator in a pair of brackets binds."""
    inside, levels = [groups.words[at] for at in groups.inside(opener)], _GRAMMARS[language].inside
    if language == "js" and inside[:1] == [b"<"] and inside[-1].endswith(b">"):  # an element of JSX
        return _ATOM
    unknown = (_ATOM if word in OPENERS or is_name(word) or is_string(word) else _ASSIGNMENT for word in inside)
    return min(map(levels.get, inside, unknown), default=_STATEMENT)


def _is_idle_and_empty(groups: Groups, opener: int, language: str) -> bool:
    """Python's `class A():`, and JavaScript's `new A()`."""
    if language == "py":
        return groups.word(opener - 2) == b"class"
    start = opener - 1
    while groups.word(start - 1) == b"." and is_name(groups.word(start)):
        start -= 2
    is_used = groups.word(opener + 2) in (b".", b"?.", b"(", b"[")
    return language == "js" and groups.word(start - 1) == b"new" and is_name(groups.word(start)) and not is_used
