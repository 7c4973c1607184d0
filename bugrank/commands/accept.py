"""`bugrank accept`: recording a sign-off in the work tree, the only thing that bugrank ever writes there."""

from __future__ import annotations

import contextlib
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from bugrank.changes.base import find_base, is_on_lasting_branch
from bugrank.changes.judgement import Judgement, judging
from bugrank.changes.stacks import branches_beneath
from bugrank.changes.uncommitted import uncommitted_work, work_on
from bugrank.common.cache import cache_folder, digest_of
from bugrank.common.errors import BugrankError
from bugrank.common.files import write_whole
from bugrank.common.locks import locked
from bugrank.common.wording import count, iso_time, valid_text
from bugrank.gating import signoffs
from bugrank.gating.printed_commands import accept_command, flags_for
from bugrank.gating.signed_changes import to_sign
from bugrank.gating.signoffs import Decline, Entry, SignOff
from bugrank.miners.git.repository import NoCommits, Repository
from bugrank.miners.history.log import subject_of
from bugrank.miners.releases.side_commits import side_commits
from bugrank.study.study import Study

# What the hints, the help and the docs write where a reason belongs, in letters alone.
_NO_REASONS = frozenset(["", "whyitissafe", "whythechangeissafe", "text", "reason", "todo"])
_MOST_LISTED = 50


class Accepted(NamedTuple):
    what: str  # in words
    details: list[str]  # a line for each commit and file
    warnings: list[str]


class SeveralChanges(BugrankError):
    """A sign-off was asked for without saying of which change. `choices` has the lines to show."""

    def __init__(self, message: str, choices: list[str]) -> None:
        super().__init__(message)
        self.choices = choices


def accept_change(
    study: Study,
    reason: str,
    base: str | None = None,
    only: str | None = None,
    staged: bool = False,
    worktree: bool = False,
) -> Accepted:
    """Sign off everything from the base to the revision, `only` one of its landings, or uncommitted work."""
    root, reason = _work_tree(study), _checked_reason(reason)
    is_bare = base is None and only is None and not (staged or worktree)
    if is_bare and not study.on_work_tree and is_on_lasting_branch(study):
        base, is_bare = f"{study.revision[:12]}^", False  # there, --rev alone stands for its own landing
    study, start = find_base(study, base, staged=staged, worktree=worktree)
    with judging(study, start) as judgement:
        if is_bare:
            _refuse_several_changes(judgement)
        if only is None:
            ends, lands_on = (judgement.extent.start, judgement.tip), start.rules
            commits, what = [sha for span in judgement.spans for sha in span.commits], _whole_in_words(judgement)
        else:
            span = judgement.by_landing().span_named(only)
            ends, lands_on = (judgement.squasher.start_of(span), span.sha), span.base
            commits, what = span.commits, f"{span.sha[:10]} ({span.subject})"
        fingerprints = {} if judgement.has_no_work else to_sign(judgement, *ends)
    uncommitted = uncommitted_work(study) if only is None and not start.is_uncommitted else []
    if not fingerprints:
        remedy = "Commit your work first." if uncommitted else "Name the change with --base REF and --rev REV."
        raise BugrankError(f"{valid_text(what)} has no product code, so there is nothing to sign off. {remedy}")
    _record(root, SignOff(fingerprints, reason, *_signature(study.repository), lands_on))
    warnings = list(study.warnings)
    if uncommitted:
        warnings.append(f"{work_on(uncommitted)} is not signed off. If it changes product code, sign again after it.")
    if _is_elsewhere(study):
        warnings.append(
            f"{study.revision[:10]} is not on this branch. The sign-off counts on its own, or on its target."
        )
    details = [*_listed("commit", _commit_lines(study.repository, commits)), *_listed("file", list(fingerprints))]
    return Accepted(valid_text(what), list(map(valid_text, details)), warnings)


def _whole_in_words(judgement: Judgement) -> str:
    base = judgement.base
    if base.is_uncommitted:
        return "the staged work" if base.scope == "staged" else "the uncommitted work"
    return f"the change from {base.name} ({base.commit[:10]}) to {judgement.tip[:10]}"


def _is_elsewhere(study: Study) -> bool:
    with contextlib.suppress(NoCommits):
        return study.repository.merge_base(study.revision, study.repository.resolve(None)) != study.revision
    return True


def _commit_lines(repository: Repository, commits: list[str]) -> list[str]:
    asked = ("log", "--no-walk=unsorted", "--stdin", "-z", "--encoding=UTF-8", "--abbrev=10", "--format=%h %s (%an)")
    listed = repository.objects.run(*asked, stdin="\n".join(commits).encode()) if commits else b""
    return listed.decode(errors="replace").split("\0")[:-1]


def _listed(noun: str, lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - _MOST_LISTED:,} more"] if lines[_MOST_LISTED:] else []
    return [f"{count(len(lines), noun)}:", *(f"  {line}" for line in [*lines[:_MOST_LISTED], *more])] if lines else []


def _refuse_several_changes(judgement: Judgement) -> None:
    """A sign-off says that somebody read a change, so nobody should give one to other people's work by accident."""
    study, name = judgement.study, valid_text(judgement.base.name)
    if judgement.base.scope != "release":
        pieces, holder = _stacked_pieces(judgement), "this branch is stacked on another, and so holds"
    else:
        pieces, holder = _landed_pieces(judgement), f"since {name}, there are"
    if len(pieces) < 2:
        return
    choices = [line for title, flags in pieces[:_MOST_LISTED] for line in (title, f"  {accept_command(study, flags)}")]
    if more := pieces[_MOST_LISTED:]:
        choices.append(f"and {len(more):,} older ones. `bugrank gate` prints the command for each that blocks.")
    raise SeveralChanges(
        f"{holder} {len(pieces):,} changes, and a sign-off is for one. Run the command of each that you have read. "
        f"If you have read them all, give --base {name}.",
        choices,
    )


def _landed_pieces(judgement: Judgement) -> list[tuple[str, list[str]]]:
    """Give the title and the flags of each change, newest first."""
    spans = [change.span for change in judgement.changes] if len(judgement.spans) > 1 else []
    return [(f"{span.sha[:10]} {span.subject}", flags_for(judgement, span)) for span in reversed(spans)]


def _stacked_pieces(judgement: Judgement) -> list[tuple[str, list[str]]]:
    study, pieces = judgement.study, []
    name, start = judgement.base.name, judgement.extent.start
    for branch, commit in branches_beneath(study.repository, judgement.spans[0].commits):
        if judgement.squasher.paths_to_sign(start, commit):
            pieces.append((f"the work of {valid_text(branch)}", ["--base", name, "--rev", commit[:12]]))
            name, start = branch, commit
    own = ["--base", name, *([] if study.on_work_tree else ["--rev", study.revision[:12]])]
    return [("this branch's own work", own), *reversed(pieces)]


def decline_fix(study: Study, reason: str, name: str) -> Accepted:
    """Record that this branch does without an upstream fix. A merge stands for each commit that it brought in."""
    repository, root, reason = study.repository, _work_tree(study), _checked_reason(reason)
    sha = repository.resolve_here_or_at_origin(name)
    if not repository.objects.run("rev-list", "-1", sha, f"^{study.revision}"):
        raise BugrankError(f"{name} is on this branch already. Give the id of the upstream fix that the branch lacks.")
    first_parent = repository.parents_of(sha)[:1]
    fixes = [
        each for each in side_commits(repository, [sha], *first_parent or [study.revision]) if len(each.parents) < 2
    ]
    for fix in fixes:
        _record(root, Decline(fix.sha, subject_of(fix.message), reason, *_signature(repository)))
    return Accepted(", ".join(f"doing without {fix.sha[:10]} ({subject_of(fix.message)})" for fix in fixes), [], [])


def _work_tree(study: Study) -> Path:
    if study.repository.work_tree is None:
        raise BugrankError("the repository has no work tree to hold a sign-off. Run `bugrank accept` in a clone.")
    return study.repository.work_tree


def _checked_reason(reason: str) -> str:
    if not reason.strip():
        raise BugrankError("the reason is empty. Say with --reason why the change is safe.")
    if re.sub(r"[\s.<>'\"_…-]", "", reason.lower()) in _NO_REASONS:
        raise BugrankError(f"{reason.strip()!r} only stands for a reason. Say with --reason what you checked.")
    return valid_text(reason.strip())


def _signature(repository: Repository) -> tuple[str, str]:
    """Give who is signing, as git would name the author, and the time."""

    def setting(key: str) -> str:
        with contextlib.suppress(BugrankError):  # it is not set
            return repository.refs.run("config", "--get", key).decode(errors="replace").strip()
        return ""

    name = os.environ.get("GIT_AUTHOR_NAME") or setting("user.name")
    email = os.environ.get("GIT_AUTHOR_EMAIL") or setting("user.email")
    return valid_text(f"{name} <{email}>" if name and email else name or email), iso_time(int(time.time()))


def _record(root: Path, entry: Entry) -> None:
    with contextlib.ExitStack() as held:
        # Two runs at once must not lose each other's entries. A cache that cannot hold the lock must not stop one.
        with contextlib.suppress(OSError):
            held.enter_context(locked(cache_folder() / "locks" / digest_of(root)))
        write_whole(root / signoffs.FILE, signoffs.with_added(signoffs.in_work_tree(root), entry))
