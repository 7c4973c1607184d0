"""The ledger's lines for lines of a file as the user sees it, with whatever is not yet committed."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bugrank.common.errors import BugrankError
from bugrank.common.wording import valid_text
from bugrank.miners.git.hunks import diff_blobs, line_after
from bugrank.miners.git.scratch import object_id, scratch_on
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.chosen_files import LineReader
from bugrank.miners.lines.diffing import MAX_FOLLOWED_BYTES
from bugrank.miners.lines.donors import with_earlier_forms
from bugrank.miners.lines.reading import kinds_of_edits, read_edits
from bugrank.miners.lines.texts import source_lines
from bugrank.study.study import Study
from bugrank.study.typed_lines import AskedLines


class CurrentLines(NamedTuple):
    authorship: Authorship  # where its history is longer than the study's, the last commit is the uncommitted work
    lines: np.ndarray


@contextlib.contextmanager
def current_lines(study: Study, asked: AskedLines) -> Iterator[CurrentLines]:
    """Follow lines that are as committed through a plain diff. Only edited ones need the work read as a commit."""
    if len(asked.content) > MAX_FOLLOWED_BYTES or len(source_lines(asked.path, asked.content).texts) < asked.end_line:
        raise _not_followed(asked.path)
    if (numbers := _committed_numbers(study, asked)) is not None:
        yield read_past(study, study.history, asked.path, numbers)
        return
    from bugrank.changes.base import find_base
    from bugrank.changes.judgement import judging

    with judging(*find_base(study, worktree=True)) as judgement:
        history = judgement.squasher.history_as_one(judgement.extent.start, judgement.tip)
        if asked.path not in history.live_files:
            raise BugrankError(f"git does not track {valid_text(asked.path)}, so it has no past. Add it first.")
        yield read_past(study, history, asked.path, list(range(asked.line, asked.end_line + 1)))


def _committed_numbers(study: Study, asked: AskedLines) -> list[int] | None:
    """Give the lines' numbers at the revision, or None if any of them differs from it."""
    numbers, blob = list(range(asked.line, asked.end_line + 1)), study.repository.tree(study.revision).get(asked.path)
    if blob is None:
        return None
    if object_id("blob", asked.content, like=blob) == blob:
        return numbers
    contents = (study.repository.read_file(study.revision, asked.path) or b"", asked.content)
    with scratch_on(study.repository, study.revision) as scratch:
        then, now = (scratch.write("blob", _plain(asked.path, content)) for content in contents)
        hunks = diff_blobs(scratch.repository, now, then)
    if any(hunk.start < asked.end_line and asked.line <= hunk.end for hunk in hunks if hunk.end > hunk.start):
        return None
    return [line_after(hunks, number) for number in numbers]


def _plain(path: str, content: bytes) -> bytes:
    """Whether git converts line ends depends on each clone's settings."""
    return b"".join(text.removesuffix(b"\r") + b"\n" for text in source_lines(path, content).texts)


def read_past(study: Study, history: History, path: str, numbers: list[int]) -> CurrentLines:
    def live_lines(authorship: Authorship) -> np.ndarray:
        live = authorship.live_lines(path)
        if live is None or len(live) < max(numbers):
            raise _not_followed(path)
        return live

    def with_neighbours(authorship: Authorship) -> np.ndarray:
        """A comment's past is found by that of the code beside it."""
        live = live_lines(authorship)
        code = np.flatnonzero(authorship.lines.length[live])
        first, last = code.searchsorted([min(numbers) - 1, max(numbers)])
        return with_earlier_forms(authorship, live[code[max(first - 1, 0) : last + 1]])

    file = history.live_files[path]
    if study.history.role_rules.of(path) is Role.PRODUCT:
        reader = LineReader(study.cache, study.progress, kept=study.kept if history is study.history else None)
        authorship = reader.read(history, np.array([file]), with_neighbours)
    else:  # the ledger holds product code only, so a test or any other file is followed by itself
        followed = np.zeros(len(history.log.paths) + 1, bool)
        followed[history.log.edits.path[history.files == file]] = True
        authorship = read_edits(history, kinds_of_edits(history, followed), None, study.progress, None)
    return CurrentLines(authorship, live_lines(authorship)[np.array(numbers) - 1])


def _not_followed(path: str) -> BugrankError:
    return BugrankError(
        f"the lines of {valid_text(path)} cannot be followed: it is binary, larger than {MAX_FOLLOWED_BYTES // 2**20} "
        "MiB or missing from this clone, or they are no code of a notebook. Leave out the lines to see its fixes."
    )
