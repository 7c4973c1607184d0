"""From a revision to its History, mining only what the cache lacks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bugrank.common.cache import Cache
from bugrank.common.errors import BugrankError
from bugrank.common.progress import Progress, silent
from bugrank.common.settings import Settings
from bugrank.miners.git.blobs import ContentReader
from bugrank.miners.git.graph import newest_on_main_line
from bugrank.miners.git.repository import UNSHALLOW, Repository
from bugrank.miners.history.history import History
from bugrank.miners.history.identity import follow_files
from bugrank.miners.history.log import Log
from bugrank.miners.history.mining import mine
from bugrank.miners.history.notebook_edits import with_notebooks_as_code
from bugrank.miners.history.roles.contents import read_contents
from bugrank.miners.history.saved_branches import SavedBranches

if TYPE_CHECKING:
    from bugrank.miners.trackers import IssueSet


def cached_log(
    repository: Repository,
    revision: str,
    fix_pattern: str | None,
    cache: Cache,
    progress: Progress,
    contents: ContentReader | None = None,
    at_hand: Log | None = None,
) -> Log:
    """Mine what the cache lacks. While git diffs, `contents` reads the revision's files, which the roles will need.

    Without a cache, mining goes on from the log `at_hand`.
    """
    if revision in repository.shallow:
        raise BugrankError(f"the clone is shallow and has no history to learn from. {UNSHALLOW}")
    branches = SavedBranches(cache, [repository.identity(), sorted(repository.shallow), fix_pattern])

    def read_files() -> None:
        if contents:
            read_contents(contents, repository.tree(revision))

    saved = branches.read(lambda among: newest_on_main_line(repository.objects, revision, among))
    earlier = Log.from_bytes(saved) if saved else at_hand
    # An older revision's log is a prefix of the saved one, which serves both.
    is_saved = bool(saved and earlier and revision.encode() in earlier.main_line_ids)
    log = mine(repository, revision, fix_pattern, earlier, progress, meanwhile=read_files)
    if cache.folder and not is_saved:
        branches.write(log.main_line_ids, *log.to_parts())
    return log


def history_of(
    repository: Repository,
    log: Log,
    settings: Settings,
    issues: IssueSet | None,
    cache: Cache,
    progress: Progress = silent,
    contents: ContentReader | None = None,
) -> History:
    links = None
    if issues is not None:
        from bugrank.miners.trackers import link_commits

        progress("Linking commits to issues")
        links = link_commits(log.messages, [sha.decode() for sha in log.commits.sha.tolist()], issues)
    progress("Following files")
    contents = contents or ContentReader(repository, cache)
    log = with_notebooks_as_code(log, contents, settings)
    return History(repository, settings, log, follow_files(repository, log), contents, links)
