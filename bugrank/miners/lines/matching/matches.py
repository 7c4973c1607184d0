"""The steps of matching in their order, and their result as rows for the ledger."""

import numpy as np

from bugrank.extractors.line_contents import contents_of
from bugrank.extractors.pairs import distinct
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.matching.job import Job, Matches
from bugrank.miners.lines.matching.moves import match_moves
from bugrank.miners.lines.matching.reformatting import match_layout
from bugrank.miners.lines.matching.repeats import repeated_edits
from bugrank.miners.lines.matching.replacements import Replacements
from bugrank.miners.lines.matching.rewrites import pair_rewritten


def match_lines(job: Job) -> Matches:
    hunks = Replacements(job)
    if len(hunks.version):
        match_layout(hunks)
        match_moves(hunks)
    rewrites = pair_rewritten(hunks)
    repeats_removed, repeats_added = repeated_edits(hunks, rewrites)

    # A shifted line is removed and added at the place where it now stands.
    shifted_from, shifted_to = map(np.concatenate, zip(*hunks.shifts, strict=True))
    added, removed = np.append(hunks.added.left(), shifted_to), np.append(hunks.removed.left(), shifted_from)
    removed_in = np.append(hunks.removed.hunk[hunks.removed.left()], hunks.added.hunk[shifted_to])
    order = np.argsort(removed_in, kind="stable")
    removed, removed_in = removed[order], removed_in[order]
    changed = distinct(np.append(removed_in, hunks.added.hunk[added]))

    def of_new_lines(entries: np.ndarray, values: np.ndarray | int, otherwise: int = 0) -> np.ndarray:
        found = np.full(len(job.collected.code), otherwise)
        found[hunks.added.lines[entries] - hunks.first_new_line] = values
        return found

    kept_from, keeping = map(np.concatenate, zip(*hunks.same_lines, strict=True))
    return Matches(
        kept_from=job.numbers[kept_from],
        keeping=job.numbers[keeping],
        context=hunks.context[changed],
        new_lines={
            "replaced": of_new_lines(rewrites.new, job.numbers[hunks.removed.lines[rewrites.old]], NONE),
            "kept_start": of_new_lines(rewrites.new, rewrites.kept_start),
            "kept_end": of_new_lines(rewrites.new, rewrites.kept_end),
            "is_change": of_new_lines(added, True),
            "repeated_edit": of_new_lines(added, repeats_added[added]),
            "contents": of_new_lines(added, contents_of(hunks.new_code(added))),
        },
        places={
            "version": hunks.version[changed],
            "first_line": hunks.first[changed],
            "lines": hunks.count[changed],
            "position": hunks.position[changed],
        },
        removals={
            "line": job.numbers[hunks.removed.lines[removed]],
            "place": np.searchsorted(changed, removed_in),
            "repeated_edit": repeats_removed[removed],
        },
    )
