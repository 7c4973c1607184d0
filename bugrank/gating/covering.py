"""Coverage reports, held against the code that is judged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from bugrank.changes.judgement import Change, Judgement
from bugrank.coverage.lines import Coverage, Covered
from bugrank.miners.git.diffs import versions_of
from bugrank.miners.lines.ledger import NONE

_MOST_EARLIER_VERSIONS = 10


def coverage_of(judgement: Judgement, reports: Sequence[Path]) -> Coverage | None:
    """Read the reports, and refuse one that was written for other versions of the changed files."""
    if not reports:
        return None
    repository = judgement.squasher.scratch.repository
    coverage = Coverage.at(repository, judgement.tip, reports)
    for path, content in repository.read_files(judgement.tip, filter(coverage.files.get, judgement.whole.code_paths)):
        coverage.require_current(path, content, partial(_earlier_versions, judgement, path))
    return coverage


def _earlier_versions(judgement: Judgement, path: str) -> Iterator[bytes]:
    """Yield the base's version of a file, and the newest since."""
    repository, base = judgement.squasher.scratch.repository, judgement.base.commit
    edits = versions_of(repository, path, base, judgement.tip, _MOST_EARLIER_VERSIONS)
    blobs = dict.fromkeys(filter(None, [repository.tree(base).get(path), *(old for old, _ in edits)]))
    yield from [content for _, content in repository.read_blobs(blobs) if content is not None]


def covered(judgement: Judgement, change: Change, coverage: Coverage) -> Covered:
    """Count the lines that are left of a change. Where it only removed code, the line before stands for that."""
    spots, changed = judgement.remains.spots_of(change.span.sha), defaultdict[str, set[int]](set)
    for spot in spots:
        changed[spot.path].add(spot.line)
    found = coverage.of(changed, partial(judgement.squasher.scratch.repository.read_file, judgement.tip))
    # What it removed may have been statements.
    removes = change.size["removed"] > change.size["added"] or any(spot.added == NONE for spot in spots)
    return found._replace(only_declares=False) if removes else found
