from collections import UserList

import pytest

from bugrank.commands.commits import commits_document
from bugrank.commands.scan import scan_document
from bugrank.miners.lines import diffing
from bugrank.reports.formats.json import render
from bugrank.study.study import open_study
from support.processes import wrapped_git
from support.repos import grow


@pytest.fixture
def grown(repo):
    return grow(repo, commits=120, days=6)


@pytest.fixture
def answer():
    """The bytes of a scan and of the commit listing, which between them show all that is mined."""

    def answer(location, cache=True, rev=None, level=None, **options):
        with open_study(location, rev=rev, cache=cache, options=options) as study:
            return render(scan_document(study, all_rows=True, level=level)) + render(commits_document(study))

    return answer


@pytest.fixture
def true_answer(answer):
    """The answer through the cache, once it is shown to be the one without."""

    def true_answer(location, **options):
        uncached = answer(location, cache=False, **options)
        assert answer(location, **options) == uncached
        assert answer(location, **options) == uncached
        return uncached

    return true_answer


class DiffedCommits(UserList):
    """Reads as the list of commits in the requests that were saved in a folder."""

    def __init__(self, folder):
        self._folder = folder

    @property
    def data(self):
        return [line.split()[0] for request in self._folder.iterdir() for line in request.read_text().splitlines()]

    def clear(self):
        for request in self._folder.iterdir():
            request.unlink()


@pytest.fixture
def diffed(tmp_path_factory, monkeypatch):
    """The commits that git has been asked to diff for the log, as seen from git's side."""
    requests = tmp_path_factory.mktemp("requests")
    # Only the log asks for exact renames. Other diffs, as of one file, are not counted.
    script = f'case "$*" in *diff-tree*-M100%*) tee -a "{requests}/$$" | "$GIT" "$@"; exit ;; esac'
    monkeypatch.setenv("PATH", wrapped_git(tmp_path_factory.mktemp("git") / "bin", script)["PATH"])
    return DiffedCommits(requests)


@pytest.fixture
def lines_read(monkeypatch):
    """The commit and the path of each edit that a pass over lines has had git diff."""
    read, diff_edits = [], diffing.diff_edits

    def recording(scratch, history, wanted):
        edits, paths = history.log.edits, history.log.paths
        read.extend((history.sha(edits.commit[edit]), paths[edits.path[edit]]) for edit in wanted)
        return diff_edits(scratch, history, wanted)

    monkeypatch.setattr(diffing, "diff_edits", recording)
    return read
