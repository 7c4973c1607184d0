"""Checks that past fixes added and that still stand, each with the file as it would be without it.

They are found by plain patterns and the ledger's own pairing of lines, not by the rule that they are to measure.
"""

from __future__ import annotations

import random
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from bugrank.miners.history.roles import Role
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.ledger import NONE

_IF = re.compile(rb"\s+(?:if|unless)\b")
_ONE_LINE_GUARD = re.compile(rb"\s+(?:return|raise|next|break)\b.* (?:if|unless) .*[^|&,]$")
_CLAUSE = re.compile(rb"\s+(?:(?:&&|\|\||and |or ).*[^:{]|(?!if|else|while|return|\}|.* = ).*(?:&&|\|\|))$")
_CALL = re.compile(rb"\s+(?!return|if|for|while|switch|super)[\w.>-]+\(.*\);?$")
_ELSE = re.compile(rb"\s*\}?\s*(?:else|elif|elsif)\b")
_CLOSES = re.compile(rb"\s*(?:[{}]|\)\s*[:{]?|end)\s*$")


class Deletion(NamedTuple):
    fix: str
    kind: str
    path: str
    line: int
    is_reworded: bool  # since the fix
    content: bytes  # of the file without the check


def draw_deletions(authorship: Authorship, count: int, seed: int) -> list[Deletion]:
    """Draw fixes at random, and one check of each."""
    history, by_fix = authorship.history, defaultdict(list)
    paths = sorted(path for path in history.live_files if history.role_rules.of(path) is Role.PRODUCT)
    for path, content in history.repository.read_files(history.revision, paths):
        lines, texts = authorship.live_lines(path), content.split(b"\n")
        if lines is None or len(lines) != len(texts) - 1:
            continue
        first = _first_forms(authorship, lines)
        is_new = (first != NONE) & (authorship.lines.replaced[first] == NONE) & (authorship.lines.in_test[lines] == 0)
        fixes = np.where(is_new, history.fix_of[authorship.commit_of_line[first]], -1)
        is_old_file = history.log.edits.old_path[authorship.edit_of_line[first]] >= 0
        for at in np.flatnonzero((fixes >= 0) & is_old_file & (authorship.lines.length[lines] > 0)).tolist():
            if found := _check_at(texts, at, fixes == fixes[at]):
                is_reworded = bool(first[at] != authorship.origins(lines[at : at + 1])[0])
                by_fix[int(fixes[at])].append((path, texts, at, is_reworded, *found))
    chance, drawn = random.Random(seed), []
    for fix in chance.sample(sorted(by_fix), min(count, len(by_fix))):
        path, texts, at, is_reworded, kind, gone = chance.choice(by_fix[fix])
        content = b"\n".join(text for number, text in enumerate(texts) if number not in gone)
        drawn.append(Deletion(history.sha(fix), kind, path, at + 1, is_reworded, content))
    return drawn


def _first_forms(authorship: Authorship, lines: np.ndarray) -> np.ndarray:
    first = authorship.origins(lines)
    while len(later := np.flatnonzero((first != NONE) & authorship.is_reworded(first))):
        first[later] = authorship.origins(authorship.lines.replaced[first[later]])
    return first


def _check_at(texts: list[bytes], at: int, by_same_fix: np.ndarray) -> tuple[str, list[int]] | None:
    """Give the kind of check that starts at a line, and the lines to delete."""
    text, above = texts[at], texts[at - 1].rstrip()
    is_balanced = text.count(b"(") == text.count(b")")
    if _ONE_LINE_GUARD.match(text) and is_balanced:
        return "guard", [at]
    if _CLAUSE.match(text) and is_balanced:
        return "part of a condition", [at]
    if _CALL.match(text) and is_balanced and not by_same_fix[at - 1] and not above.endswith((b",", b"(", b"=", b"\\")):
        is_log = re.search(rb"(?i)log|debug|trace|print|info|warn", text.partition(b"(")[0])
        return None if is_log else ("call", [at])
    if not _IF.match(text):
        return None
    end = at + 1
    while end < len(texts) - 1 and _is_inside(texts[end], _indent(text)):
        end += 1
    body = [number for number in range(at + 1, min(end, len(by_same_fix))) if re.search(rb"\w", texts[number])]
    if _ELSE.match(texts[end]):
        return None
    if not body or by_same_fix[body[0]]:
        return "guard", list(range(at, end))
    closing = [
        number for number in range(at + 1, end) if _indent(texts[number]) == _indent(text) and texts[number].strip()
    ]
    return ("condition around older code", [at, *closing]) if is_balanced else None


def _is_inside(text: bytes, indent: int) -> bool:
    return not text.strip() or _indent(text) > indent or (_indent(text) == indent and bool(_CLOSES.match(text)))


def _indent(text: bytes) -> int:
    return len(text.expandtabs()) - len(text.expandtabs().lstrip())
