"""Work that a judgement of commits leaves out."""

from __future__ import annotations

import contextlib

from bugrank.common.errors import BugrankError
from bugrank.common.wording import count, valid_text
from bugrank.extractors.endings import is_source, may_be_script
from bugrank.miners.git.uncommitted import starts_with_shebang, uncommitted_paths
from bugrank.miners.history.roles import Role
from bugrank.study.study import Study


def uncommitted_work(study: Study) -> list[str]:
    """List the product files and tests in the work tree that differ from the revision."""
    roles, tree = study.history.role_rules, study.repository.tree(study.revision)

    def matters(path: str) -> bool:
        role = roles.of(path)
        if role is Role.NOT_SOURCE:  # a new script has no content in the history to tell by
            return may_be_script(path) and path not in tree and starts_with_shebang(study.repository, path)
        return role is Role.PRODUCT or (role is Role.TEST and is_source(path))

    with contextlib.suppress(BugrankError):  # a broken index has no say in the verdict
        return uncommitted_paths(study.repository, study.revision, matters) if study.on_work_tree else []
    return []


def work_on(paths: list[str]) -> str:
    others = f" and {count(len(paths) - 1, 'other file')}" if len(paths) > 1 else ""
    return f"uncommitted work on {valid_text(paths[0])}{others}"
