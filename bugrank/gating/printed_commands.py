"""The commands that review a change and sign it off. They repeat the range and the flags that it was judged by."""

from __future__ import annotations

import os

from bugrank.changes.judgement import Judgement
from bugrank.changes.splitting import Span
from bugrank.common.shell import shell_word
from bugrank.gating.signoffs import REASON_PLACEHOLDER
from bugrank.miners.git.remote import without_credentials
from bugrank.study.study import Study


def flags_for(judgement: Judgement, span: Span) -> list[str]:
    """Name one change."""
    study, base = judgement.study, judgement.base
    if base.is_uncommitted:
        return [f"--{base.scope}"]
    if base.scope == "release":
        flags = ["--base", base.name, "--only", span.sha[:12]]
    else:
        flags = ["--base", base.name if study.on_work_tree else base.rules[:12]]
    # CI gates a merge that nobody else has, so in a work tree the revision goes unnamed.
    return flags if study.on_work_tree else [*flags, "--rev", study.revision[:12]]


def review_command(study: Study, flags: list[str]) -> str:
    options = study.options
    sources = (without_credentials(os.fspath(source)) for source in options.get("issues") or ())
    labels = [word for source in sources for word in ("--issues", source)]
    for name in ("horizon", "fix_pattern", "date_order"):
        labels += [f"--{name.replace('_', '-')}", str(options.get(name))] if options.get(name) else []
    return _joined("bugrank", "review", *_folder(study), *flags, *_globs(study), *labels)


def accept_command(study: Study, flags: list[str]) -> str:
    folder = ["--repo", *_folder(study)] if _folder(study) else []
    return _joined("bugrank", "accept", "--change", *flags, *_globs(study), *folder, "--reason", REASON_PLACEHOLDER)


def _globs(study: Study) -> list[str]:
    given = {"--include": study.options.get("include"), "--exclude": study.options.get("exclude")}
    return [word for flag, globs in given.items() for glob in globs or () for word in (flag, glob)]


def _folder(study: Study) -> list[str]:
    return [f"./{study.repository.folder.rstrip('/')}"] if study.repository.folder else []


def _joined(*words: str) -> str:
    return " ".join(map(shell_word, words))
