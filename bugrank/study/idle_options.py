"""Warnings for options that are valid but name nothing, which is most often a typing mistake."""

from bugrank.common.config import Config
from bugrank.common.errors import BugrankError
from bugrank.common.globs import unmatched
from bugrank.study.study import Study


def idle_globs(study: Study) -> list[str]:
    """Warn of globs that match no file. Only of those given now: a config may provide for files yet to come."""
    return [
        f"--{name} {pattern!r} matches no file. Write it as in .gitignore, from the repository's root."
        for name in ("include", "exclude")
        if (given := study.options.get(name))
        for pattern in unmatched(Config().get(name, given), study.repository.tree(study.revision))
    ]


def idle_corrections(study: Study) -> list[str]:
    """Warn of listed ids that name no commit. Ask the repository, not the history: it lacks later ones."""
    found = []
    for key in ("fixes.fix", "fixes.not_fix"):
        for commit in study.config.get(key, default=()):
            try:
                study.repository.resolve(commit)
            except BugrankError:
                found.append(f"{key} lists {commit}, which names no single commit here. A rebase changes ids.")
    return found
