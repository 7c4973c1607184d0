"""Marking the ledger's lines that belong to tests inside product files."""

from __future__ import annotations

import numpy as np

from bugrank.extractors.comments import IN_COMMENT
from bugrank.extractors.endings import family_of
from bugrank.extractors.inline_tests import FAMILIES, inline_tests
from bugrank.miners.history.history import History
from bugrank.miners.lines.ledger import TELLING_CHARACTERS, Ledger, column


def mark_inline_tests(history: History, ledger: Ledger, first_version: int) -> None:
    """Mark the new lines of the versions from one on. Only a version with new lines below a test's start is read."""
    if not column(ledger.lines.may_open_test).any():
        return
    versions = range(first_version, len(ledger.versions.edit))
    starts = {each: start for each in versions if (start := _first_test(history, ledger, each)) is not None}
    sources = [_source_of(history, ledger, version) for version in starts]
    contents = history.repository.read_blobs(blob for _, blob in sources)
    for (version, start), (path, _), (_, content) in zip(starts.items(), sources, contents, strict=True):
        rest = (content or b"").split(b"\n", start)[-1]
        lines = column(ledger.lines_of(version))[start:]
        for test in inline_tests(path, rest):
            _mark(ledger, lines[test.start : test.stop], ledger.versions.first_line[version])


def _first_test(history: History, ledger: Ledger, version: int) -> int | None:
    """Give the position of a version's first test, if a new line stands there or below."""
    path = history.log.paths[history.log.edits.path[ledger.versions.edit[version]]]
    if family_of(path) not in FAMILIES or not ledger.versions.readable[version]:
        return None
    lines = column(ledger.lines_of(version))
    for start in np.flatnonzero(column(ledger.lines.may_open_test)[lines]).tolist():
        is_in_string_or_comment = start and ledger.lines.open_after[lines[start - 1]] >= IN_COMMENT.start
        if not is_in_string_or_comment:
            return start if lines[start:].max() >= ledger.versions.first_line[version] else None
    return None


def _source_of(history: History, ledger: Ledger, version: int) -> tuple[str, str]:
    """Give a version's path and blob. It is what its edit made, or else what that edit started from."""
    edit, log = ledger.versions.edit[version], history.log
    old_blob, new_blob = log.blobs(edit)
    return log.paths[log.edits.path[edit]], new_blob if ledger.version_after[edit] == version else old_blob


def _mark(ledger: Ledger, test: np.ndarray, first_new_line: int) -> None:
    in_test, is_new = column(ledger.lines.in_test), test >= first_new_line
    kept = test[~is_new]
    # To put the mark of a test on product code takes that code out of the product, which is a change.
    if ((in_test[kept] == 0) & (column(ledger.lines.length)[kept] >= TELLING_CHARACTERS)).any():
        is_new[0] = False
    in_test[test[is_new]] = True
