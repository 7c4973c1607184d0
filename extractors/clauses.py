"""A line of code cut into clauses: each condition, and each statement. It needs no parser, so it is approximate."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from .comments import is_comment, split_literals
from .endings import Dialect

IMPORT = re.compile(rb"\s*(?:import|from|use|using|require\w*|#\s*include)\b")
_TOKEN = re.compile(rb"[\w$\x80-\xff]+[!?]?(?=[( ])|[\w$\x80-\xff]+|&&|\|\||[?&]\.|\?\?|[=!<>]=+|->|=>|::|\S")
_WORD = re.compile(rb"[\w$\x80-\xff\"]")
_NAME = re.compile(rb"(?!(?i:true|false)$)[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_OPENS_CONDITION = frozenset(
    b"if elif elsif elseif unless while until guard when case ifdef ifndef catch except rescue".split()
)
_JOINS = frozenset([b"&&", b"||", b"and", b"or"])
_EXITS = frozenset(b"return raise throw goto break continue next exit abort panic panic! bail! fail".split())
_ENDS_CLAUSE = frozenset(b"; { } else then do end try finally".split())
_PUNCTUATION = frozenset(b"( ) [ ] , : \\ . -> :: #".split())
_NULL_GUARDS = frozenset([b"?.", b"&.", b"??"])
_NOT_CALLED = _EXITS | frozenset(
    b"for foreach switch match in is not sizeof defined function func fn await yield extends super".split()
)
_DECLARES = frozenset(b"def function func fn fun class struct import use using define".split())
_TALKS = re.compile(
    rb"(?:\w*_)?(?i:log|logger|logging|debugf?|tracef?|warnf?|warnings?|infof?|f?print(?:f|ln)?|console|fmt)!?"
    rb"|debugger|\w+Log"
)


class Clause(NamedTuple):
    tokens: tuple[bytes, ...]  # without brackets and other punctuation. A string is one token, in double quotes
    is_condition: bool = False
    calls: tuple[bytes, ...] = ()  # the names that it calls, and each `?.` and its kin

    @property
    def is_exit(self) -> bool:
        return self.tokens[0] in _EXITS

    @property
    def words(self) -> frozenset[bytes]:
        return frozenset(filter(_WORD.match, self.tokens))


@lru_cache(maxsize=2**14)
def clauses_of(line: bytes, dialect: Dialect) -> tuple[Clause, ...]:
    """Cut a line at each `if`, `&&`, `;` and the like."""
    tokens = _tokens(line, dialect)
    parts: list[tuple[list[bytes], bool]] = [([], False)]
    condition_end = _NOWHERE
    for at, token in enumerate(tokens):
        if _opens_condition(tokens, at):
            parts.append(([], True))
            condition_end = _end_of_condition(tokens, at + 1)
        elif token in _JOINS or (token == b"?" and b":" in tokens[at:]):
            parts[-1] = (parts[-1][0], True)
            parts.append(([], token != b"?"))
        elif token in _ENDS_CLAUSE or at == condition_end:
            parts.append(([], False))
        elif token in _EXITS and parts[-1][0][-1:] in ([b":"], [b")"]):
            parts.append(([token], False))
        else:
            parts[-1][0].append(token)
    clauses = (_clause(part, is_condition) for part, is_condition in parts)
    return tuple(clause for clause in clauses if clause.words)


def comment_clause(line: bytes) -> tuple[Clause, ...]:
    """Take a comment's words for one clause. A blank line has none."""
    words = tuple(filter(_WORD.match, _TOKEN.findall(line)))
    return (Clause(words),) if words else ()


def differs_by_a_name(one: Clause, other: Clause) -> bool:
    """Tell whether two clauses are the same but for one name that neither calls."""
    if (len(one.tokens), one.is_condition, one.calls) != (len(other.tokens), other.is_condition, other.calls):
        return False
    swapped = {pair for pair in zip(one.tokens, other.tokens, strict=True) if pair[0] != pair[1]}
    return len(swapped) == 1 and all(map(_NAME.fullmatch, swapped.pop()))


def only_talks(clause: Clause) -> bool:
    """Tell a log line, by the object that it starts with or by what it calls."""
    is_only_a_call = not clause.is_condition and b"=" not in clause.tokens
    return any(map(_TALKS.fullmatch, (clause.tokens[0], *(clause.calls[:1] if is_only_a_call else ()))))


def likeness(one: Clause, other: Clause) -> float:
    """Give the share of their tokens that two clauses have in common."""
    shared = (Counter(one.tokens) & Counter(other.tokens)).total()
    return 2 * shared / (len(one.tokens) + len(other.tokens))


_NOWHERE = -1
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()


def _tokens(line: bytes, dialect: Dialect) -> list[bytes]:
    tokens = []
    for at, piece in enumerate(split_literals(line, dialect)):
        if at % 2 == 0:
            tokens += _TOKEN.findall(piece.replace(_NO_BREAK_SPACE, b" "))
        elif not is_comment(piece, dialect):
            tokens.append(b'"%s"' % piece.strip().strip(b"\"'`"))
    return tokens


def _opens_condition(tokens: list[bytes], at: int) -> bool:
    """One language's keyword is another's name, as in `let guard = lock()` and `promise.catch(report)`."""
    if tokens[at] not in _OPENS_CONDITION or (tokens[at] == b"guard" and at > 0):
        return False
    return tokens[at - 1 : at] != [b"."] and tokens[at + 1 : at + 2] not in ([b"."], [b"="])


def _end_of_condition(tokens: list[bytes], start: int) -> int:
    """Find the bracket that ends the condition in `if (a) run();`."""
    depth = 0
    for at in range(start, len(tokens) - 1):
        depth += (tokens[at] == b"(") - (tokens[at] == b")")
        if depth <= 0:
            return (
                at
                if at > start and (_WORD.match(tokens[at + 1]) or tokens[-1] == b";") and tokens[at + 1] not in _JOINS
                else _NOWHERE
            )
    return _NOWHERE


def _clause(tokens: list[bytes], is_condition: bool) -> Clause:
    following = zip(tokens, [*tokens[1:], b""], strict=False)
    calls = [
        token
        for token, after in following
        if token in _NULL_GUARDS or (after == b"(" and _WORD.match(token) and token not in _NOT_CALLED)
    ]
    kept = tuple(token for token in tokens if token not in _PUNCTUATION)
    return Clause(kept, is_condition, tuple(calls) if _DECLARES.isdisjoint(tokens[:3]) else ())
