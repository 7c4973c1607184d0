"""Which commits make up each change of a release."""

import pytest

from bugrank.changes.splitting import landings
from bugrank.miners.git.repository import Repository


@pytest.fixture
def started(repo):
    repo.edit("Start", "a.py")
    repo.tag("base")
    return repo


def subjects(repo):
    """Each span's subject, and how many commits it has."""
    spans = landings(Repository(repo.path), repo.git("rev-parse", "base"), repo.sha())
    assert sorted(sha for span in spans for sha in span.commits) == sorted(repo.git("rev-list", "base..main").split())
    return [(span.subject, len(span.commits)) for span in spans]


def branch(repo, name, messages, merge):
    target = repo.branch
    repo.switch(name)
    for message in messages:
        repo.edit(message, f"{name}.py")
    repo.switch(target)
    repo.merge(name, merge)


def test_a_pull_request_that_merged_main_or_its_own_copy_stays_whole(started):
    started.switch("topic")
    for number in range(2):
        started.edit("Work", "b.py")
        branch(started, f"copy{number}", ["Work"], "Merge branch 'topic' of example.com:shop into topic")
        started.switch("main")
        started.edit("On main", "a.py")
        started.switch("topic")
        started.merge("main")
    started.switch("main")
    started.merge("topic", "The topic")
    assert subjects(started) == [("On main", 1), ("On main", 1), ("The topic", 9)]


def test_a_long_branch_is_not_split_for_citing_two_issues(started):
    branch(started, "topic", ["Work"] * 10 + ["Mend (#1)", "Mend (#2)"], "The topic")
    assert subjects(started) == [("The topic", 13)]


def test_git_flow_is_split_through_its_release_branch(started):
    started.switch("develop")
    for name in "abc":
        branch(started, name, ["Work", "Work"], f"Feature {name}")
    started.switch("main")
    started.switch("release")
    started.merge("develop", "Take develop")
    started.edit("Bump", "VERSION")
    started.switch("main")
    started.merge("release", "Release")
    features = [(f"Feature {name}", 3) for name in "abc"]
    assert subjects(started) == [*features, ("Take develop", 1), ("Bump", 1), ("Release", 1)]


def test_an_imported_history_is_one_change(started):
    started.branch = "library"
    for number in range(3):
        started.edit(f"Work (#{number})", "library.py")
    started.switch("main")
    started.merge_into_folder("library", "lib")
    assert subjects(started) == [("Add 'lib/'", 4)]
