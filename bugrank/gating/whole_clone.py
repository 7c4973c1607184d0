"""A verdict must not depend on how the repository was cloned."""

from __future__ import annotations

from bugrank.changes.judgement import Judgement
from bugrank.common.config import FILE
from bugrank.common.errors import BugrankError
from bugrank.common.wording import count, valid_text
from bugrank.miners.git.repository import UNFILTER, UNSHALLOW, Repository
from bugrank.miners.history.history import History

_RULE_FILES = (".gitattributes", ".mailmap", ".git-blame-ignore-revs")


def require_whole_clone(judgement: Judgement) -> None:
    """Refuse where what a shallow or partial clone lacks could change the verdict."""
    base, whole, merge = judgement.base, judgement.whole, judgement.extent.merge
    if whole.edits and (lacking := _lacking_rules(judgement.study.repository, base.rules)):
        raise BugrankError(
            f"the clone lacks {valid_text(lacking)} as of {valid_text(base.name)}, where the gate reads its rules. "
            f"{UNFILTER}"
        )
    require_changed_files(judgement)
    if merge and not merge.is_complete:
        raise BugrankError(f"the clone lacks files of {valid_text(base.name)}, so it cannot merge into it. {UNFILTER}")
    # A landing may change code although the range as a whole does not.
    if judgement.changes or (base.scope == "release" and whole.edits and judgement.study.history.incomplete_sources):
        for squash in {each.code: each for each in (whole, *(change.squash for change in judgement.changes))}.values():
            require_whole_history(squash.history)


def require_changed_files(judgement: Judgement) -> None:
    """Refuse where a partial clone cannot show the change itself, which would then seem to hold no code."""
    if paths := judgement.whole.paths_not_in_clone:
        raise BugrankError(
            f"the clone lacks a version of {valid_text(paths[0])}, so its change cannot be judged. {UNFILTER}"
        )


def _lacking_rules(repository: Repository, commit: str) -> str | None:
    tree = repository.tree(commit)
    config = FILE if FILE in tree else "pyproject.toml"
    paths = [path for path in tree if path == config or path.rpartition("/")[2] in _RULE_FILES]
    sizes = repository.blob_sizes([tree[path].encode() for path in paths])
    return next((path for path, size in zip(paths, sizes, strict=True) if size < 0), None)


def require_whole_history(history: History) -> None:
    """Refuse a history that lacks commits or old versions of files. Chances and earlier fixes rest on those."""
    need = "and the gate needs the whole history to judge a change"
    oldest = (history.sha(row) for row in history.is_boundary.nonzero()[0].tolist())
    if any(map(history.repository.is_cut_off_at, oldest)):
        raise BugrankError(f"the clone is shallow, {need}. {UNSHALLOW}")
    if sources := history.incomplete_sources:
        raise BugrankError(f"the clone lacks old versions of {count(sources, 'source file')}, {need}. {UNFILTER}")
