"""The causes that a commit's own message names."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from bugrank.miners.history.log import Log

How = Literal["trailer", "revert", "regression"]

_COMMIT_ID = re.compile(rb"[0-9a-f]{7,64}+(?![\w-])")
_LOOKED_BACK = 200
# Between the words and the id: "commit", quotes, an address, or the earlier ids of a list.
_LEAD_IN = (
    rb"[\s:]+(?:(?:the\s+)?(?:commits?|change|revision)[\s:]+)?"
    rb"(?:[0-9a-f]{7,64}(?:\s*\([^\n]{0,100}?\))?(?:,\s*|,?\s+and\s+|\s+))*+[`'\"(\[<]?(?:\S{1,120}/commit/)?\Z"
)
_WORDS: dict[How, bytes] = {
    "trailer": rb"(?:^[ \t*-]*fixe?s|^(?:caused|introduced|broken|regressed|regression)-(?:by|in|from))",
    "revert": rb"\b(?:reverts|reverting|^revert)",
    "regression": rb"\b(?:regress(?:ions?|ed)|broken?|breakage|(?:bug|crash|issue|problem|error|leak)(?:\s+\w+){0,3}?"
    rb"\s+(?:introduced|caused|added|brought))(?:\s+(?:was|is|introduced|caused|added|brought|present))*"
    rb"\s+(?:from|in|by|since|with|of)",
}
_NAMING = {how: re.compile(words + _LEAD_IN, re.I | re.M) for how, words in _WORDS.items()}


class Named(NamedTuple):
    cause: int
    how: How


def named_causes(log: Log, among: Sequence[int] | None = None) -> dict[int, list[Named]]:
    """Find, for each commit or for some, the earlier commits that its message calls the cause."""
    text, found = log.message_text.tobytes().lower(), dict[int, list[Named]]()
    ends = np.cumsum(log.commits.message_length, dtype=np.int64).tolist()
    order = np.argsort(log.commits.sha)
    ids, commit_of = log.commits.sha[order].tolist(), order.tolist()
    # Most messages name no commit, and one search of them all is far quicker than a search of each.
    holders = log.commits_at(_starts_of_long_hex(text)) if among is None else np.array(among, int)
    for commit in np.unique(holders).tolist():
        message = text[ends[commit - 1] if commit else 0 : ends[commit]]
        for cited in _COMMIT_ID.finditer(message):
            first, end = bisect_left(ids, cited[0]), bisect_left(ids, cited[0] + b"g")
            earlier = [cause for cause in commit_of[first:end] if cause < commit]
            if len(earlier) == 1 and (how := _how_named(message, cited.start())):
                causes = found.setdefault(commit, [])
                if all(named.cause != earlier[0] for named in causes):
                    causes.append(Named(earlier[0], how))
    return found


def _starts_of_long_hex(text: bytes) -> list[int]:
    marked = text.translate(bytes(byte in b"0123456789abcdef" for byte in range(256)))
    return [run.start() for run in re.finditer(b"\1\1\1\1\1\1\1+", marked)]


def _how_named(message: bytes, start: int) -> How | None:
    return next(
        (how for how, words in _NAMING.items() if words.search(message, max(start - _LOOKED_BACK, 0), start)), None
    )
