"""In a long history, a question reads its own files' past, and a model the recent commits."""

from itertools import pairwise

import pytest

import bugrank
from bugrank.miners.lines import chosen_files, recent
from bugrank.miners.lines.recent import recent_causes
from bugrank.study.study import open_study
from support.gating import gate, review
from support.repos import CALM, HOT, grow, source
from support.tangles import tangled

OPEN = """def open_below(folder, name):
    path = join_paths(folder, name)
    log_access(folder, name, path)
    return open_for_reading(path)
"""
CHECK = "    if leaves_the_folder(folder, path):\n        raise PermissionError(name)\n"
CHECKED = OPEN.replace("    log_access", CHECK + "    log_access")


@pytest.fixture(autouse=True)
def every_history_is_long(monkeypatch):
    monkeypatch.setattr(chosen_files, "_FEW_EDITS", 0)
    monkeypatch.setattr(chosen_files, "_LARGEST_SHARE", 0.5)
    monkeypatch.setattr(recent, "_LEAST_EDITS", 20)


def paths_in(lines_read):
    return {path for _, path in lines_read}


def guarded_then_moved(repo, way):
    """A fix adds a check in the first file, from which the function moves on through the others."""
    grow(repo, 40)
    repo.commit("Serve files", {path: source(path) for path in way} | {way[0]: source(way[0]) + OPEN})
    fix = repo.commit("Fix a crash on a path outside the folder", {way[0]: source(way[0]) + CHECKED})
    for old, new in pairwise(way):
        repo.commit("Tidy", {old: source(old), new: source(new) + CHECKED, CALM[0]: source(new + "beside")})
    return repo.sha(fix)


def test_explaining_a_line_reads_its_file_and_those_that_it_came_from(repo, lines_read):
    fix = guarded_then_moved(repo, way := ["src/first.py", "src/second.py", "src/third.py"])
    assert list(bugrank.explain("src/third.py:23", repo.path).fixes["sha"]) == [fix]
    assert paths_in(lines_read) == set(way)
    lines_read.clear()
    assert list(bugrank.explain("src/third.py:23", repo.path).fixes["sha"]) == [fix]
    assert not lines_read


def test_a_check_is_followed_into_a_file_that_is_gone(repo):
    fix = guarded_then_moved(repo, ["src/first.py"])
    repo.commit("Add a module", {"src/second.py": source("second", 60)})
    reworded = CHECKED.replace("leaves_the_folder(folder, path)", "leaves_the_folder(folder, path, True)")
    repo.commit("Join two modules", {"src/first.py": None, "src/second.py": source("second", 60) + reworded})
    repo.commit("Simplify", {"src/second.py": source("second", 60) + OPEN})
    assert [note["fix"]["sha"] for note in review(repo, "HEAD~1")["notes"]] == [fix]


def test_a_review_reads_recent_commits_and_the_past_of_its_files(repo, lines_read):
    grow(repo, 200, days=10)
    commits = repo.git("rev-list", "--reverse", "HEAD").split()
    repo.edit("Work", CALM[0])
    assert review(repo, "HEAD~1")["check"]["changes"]
    assert {path for sha, path in lines_read if sha in commits[:90]} == {CALM[0]}
    lines_read.clear()
    repo.edit("Work", CALM[0], days=0)
    review(repo, "HEAD~1")
    assert lines_read == [(repo.sha(), CALM[0])]


def test_what_the_cache_holds_changes_no_answer(repo):
    guarded_then_moved(grow(repo, 150, days=10), ["src/first.py", "src/second.py"])
    repo.commit("Simplify", {"src/second.py": source("src/second.py") + OPEN})

    def answers(cache):
        of_lines = bugrank.explain("src/second.py:21-24", repo.path, cache=cache)
        return bugrank.review(repo.path, base="HEAD~1", cache=cache).document, of_lines.document

    uncached = answers(cache=False)
    assert [note["kind"] for note in uncached[0]["notes"]] == ["undoes_fix"]
    bugrank.causes(repo.path)
    review(repo, "HEAD~3")
    assert answers(cache=True) == uncached
    assert answers(cache=True) == uncached


def test_a_change_has_one_chance_whether_its_files_are_read_or_all(repo, lines_read):
    grow(repo, 200, days=10)
    repo.tag("v1.0.0")
    oldest, rewritten = repo.git("rev-list", "--reverse", "HEAD").split()[:1], repo.files[HOT[0]].replace("edit", "new")
    repo.commit("Rename", {HOT[0]: rewritten})
    alone = review(repo, "HEAD~1")["changes"][0]
    assert {path for sha, path in lines_read if sha in oldest} == {HOT[0]}
    repo.edit("Work", *HOT, *CALM)
    in_release = bugrank.review(repo.path, base="v1.0.0", cache=False).document["changes"]
    assert {path for sha, path in lines_read if sha in oldest} == {*HOT, *CALM}
    (same,) = (change for change in in_release if change["sha"] == alone["sha"])
    assert (same["probability"], same["percentile"]) == (alone["probability"], alone["percentile"])


def test_a_small_part_of_a_wide_fix_is_no_reversal(repo):
    grow(repo, 60)
    paths = [f"src/limit_{number}.py" for number in range(6)]
    before = {path: source(path) + "LARGEST_UPLOAD = 1024 * 1024\n" for path in paths}
    repo.commit("Add limits", before)
    repo.commit("Fix a crash on large files", {path: text.replace("1024 *", "16 *") for path, text in before.items()})
    repo.commit("Allow more", {paths[0]: before[paths[0]]})
    assert gate(repo, "HEAD~1", policy="notes")["passed"]
    repo.commit("Allow more", {path: before[path] for path in paths[1:]})
    assert not gate(repo, "HEAD~1", policy="notes")["passed"]


@pytest.mark.parametrize("seed", range(4))
def test_one_file_has_the_authors_that_it_has_among_all(repo, monkeypatch, seed):
    monkeypatch.setattr(chosen_files, "_LARGEST_SHARE", 1)
    with open_study(tangled(repo, seed).path) as study:
        history, whole = study.history, study.authorship
        for path, file in history.live_files.items():
            reader = chosen_files.LineReader(study.cache, study.progress)
            part = reader.read(history, history.files[history.files == file], lambda own, at=path: own.live_lines(at))
            assert not part.is_whole
            assert list(part.authors(part.live_lines(path))) == list(whole.authors(whole.live_lines(path)))


def test_a_fix_of_lines_from_before_the_recent_commits_blames_none_of_those(repo):
    repo.commit("Start", {"src/old.py": source("old"), "src/new.py": source("new")})
    grow(repo, 150, days=10)
    repo.edit("Work at the end of the file", "src/old.py")
    cause = repo.commit("Add a step", {"src/new.py": source("new") + "step = count + 1\n"})
    repo.commit("Fix a wrong value", {"src/old.py": repo.files["src/old.py"].replace("= 3\n", "= 33\n")})
    repo.commit("Fix a wrong step", {"src/new.py": source("new") + "step = count + 2\n"})
    with open_study(repo.path) as study:
        causes = recent_causes(study.authorship, len(study.history.log) - 1)
        of_old, of_new = causes.best[0][-2:]
        assert 0 < causes.authorship.last_unread == of_old and study.history.sha(of_new) == repo.sha(cause)


def test_the_merge_of_an_old_branch_is_not_the_author_of_older_lines(repo):
    start = source("old", 40)
    repo.commit("Start", {"src/old.py": start})
    repo.switch("side")
    repo.commit("Add a step", {"src/old.py": start + "step = count + 1\n"})
    repo.switch("main")
    repo.commit("Add a limit", {"src/old.py": "limit = 10\n" + start})
    grow(repo, 150, days=10)
    repo.merge("side", files={"src/old.py": "limit = 10\n" + start + "step = count + 1\n"})
    repo.commit("Fix a wrong limit", {"src/old.py": repo.files["src/old.py"].replace("limit = 10", "limit = 20")})
    with open_study(repo.path) as study:
        causes = recent_causes(study.authorship, len(study.history.log) - 1)
        assert 0 < causes.authorship.last_unread == causes.best[0][-1]
