"""`bugrank accept`: recording a sign-off in the work tree, the only thing that bugrank ever writes there."""

from __future__ import annotations

import contextlib
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from bugrank.changes.base import find_base, is_on_lasting_branch
from bugrank.changes.judgement import judging
from bugrank.changes.uncommitted import uncommitted_work, work_on
from bugrank.common.cache import cache_folder, digest_of
from bugrank.common.errors import BugrankError
from bugrank.common.files import write_whole
from bugrank.common.locks import locked
from bugrank.common.wording import count, iso_time, valid_text
from bugrank.gating import signoffs
from bugrank.gating.signed_changes import SignedChanges
from bugrank.gating.signoffs import Decline, Entry, SignOff
from bugrank.miners.git.repository import Repository
from bugrank.miners.history.log import subject_of
from bugrank.miners.releases.side_commits import side_commits
from bugrank.study.study import Study

# What the hints, the help and the docs write where a reason belongs, in letters alone.
_NO_REASONS = frozenset(["", "whyitissafe", "whythechangeissafe", "text", "reason", "todo"])


class Accepted(NamedTuple):
    what: str  # in words
    warnings: list[str]


def accept_change(study: Study, reason: str, base: str | None = None, only: str | None = None) -> Accepted:
    """Sign off everything from the base to the revision, or `only` one of its landings."""
    root, reason = _work_tree(study), _checked_reason(reason)
    if base is None and only is None and not study.on_work_tree and is_on_lasting_branch(study):
        base = f"{study.revision[:12]}^"  # there, --rev alone stands for its own landing
    study, start = find_base(study, base)
    with judging(study, start if only is None else start._replace(scope="release")) as judgement:
        first, last = start.commit, study.revision
        what = f"the change from {start.name} ({first[:10]}) to {last[:10]}"
        if only is not None:
            span = judgement.span_named(only)
            first, last, what = judgement.squasher.start_of(span), span.sha, f"{span.sha[:10]} ({span.subject})"
        fingerprints = SignedChanges(judgement).fingerprints(first, last)
    uncommitted = uncommitted_work(study) if only is None else []
    if not fingerprints:
        remedy = "Commit your work first." if uncommitted else "Name the change with --base REF and --rev REV."
        raise BugrankError(f"{valid_text(what)} has no product code, so there is nothing to sign off. {remedy}")
    _record(root, SignOff(fingerprints, reason, *_signature(study.repository)))
    warnings = list(study.warnings)
    if uncommitted:
        warnings.append(f"{work_on(uncommitted)} is not signed off. If it changes product code, sign again after it.")
    return Accepted(valid_text(f"{what}, in {count(len(fingerprints), 'file')}"), warnings)


def decline_fix(study: Study, reason: str, name: str) -> Accepted:
    """Record that this branch does without an upstream fix. A merge stands for each commit that it brought in."""
    repository, root, reason = study.repository, _work_tree(study), _checked_reason(reason)
    sha = repository.resolve_here_or_at_origin(name)
    if not repository.objects.run("rev-list", "-1", sha, f"^{study.revision}"):
        raise BugrankError(f"{name} is on this branch already. Give the id of the upstream fix that the branch lacks.")
    first_parent = repository.objects.run("rev-parse", f"{sha}^@").decode().split()[:1]
    fixes = [
        each for each in side_commits(repository, [sha], *first_parent or [study.revision]) if len(each.parents) < 2
    ]
    for fix in fixes:
        _record(root, Decline(fix.sha, subject_of(fix.message), reason, *_signature(repository)))
    return Accepted(", ".join(f"doing without {fix.sha[:10]} ({subject_of(fix.message)})" for fix in fixes), [])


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
