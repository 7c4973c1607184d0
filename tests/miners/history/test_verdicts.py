import pytest

from bugrank.miners.history.people import identify
from support.cli import run_json
from support.mined import counts, fixes

BOT = "dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>"


def branch_of(repo, messages, merge_message):
    repo.edit("Start", "a.py", "b.py", "c.py")
    repo.switch("topic")
    for message, path in messages:
        repo.edit(message, path)
    repo.switch("main")
    repo.edit("feat: meanwhile", "c.py")
    repo.merge("topic", merge_message)


def test_a_merge_that_says_fixes_over_wip_commits_is_one_fix(repo):
    branch_of(repo, [("wip", "a.py"), ("wip", "a.py"), ("wip", "b.py")], "Merge pull request #2\n\nFixes #1")
    assert fixes(repo.path) == {"a.py": 1, "b.py": 1, "c.py": 0}
    found = [commit for commit in run_json("commits", repo.path)["commits"] if commit["fix"]]
    assert [(commit["files"], commit["marked"]) for commit in found] == [(["a.py", "b.py"],) * 2]


def test_a_merge_does_not_count_its_branchs_fix_again(repo):
    branch_of(repo, [("fix: crash", "a.py"), ("refactor: tidy", "b.py")], "Merge pull request #2\n\nFixes #1")
    assert fixes(repo.path) == {"a.py": 1, "b.py": 0, "c.py": 0}


def test_a_fix_merged_into_a_branch_that_lands_later(repo):
    repo.edit("Start", "a.py", "b.py")
    repo.switch("develop")
    repo.edit("feat: more", "b.py")
    repo.switch("topic")
    repo.edit("wip", "a.py")
    repo.switch("develop")
    repo.merge("topic", "Merge topic\n\nFixes #1")
    repo.switch("main")
    repo.merge("develop", "Merge branch 'develop'")
    assert fixes(repo.path) == {"a.py": 1, "b.py": 0}


def test_a_latin_1_message_counts(repo):
    repo.edit("Start", "a.py")
    repo.edit(b"Fix crash in caf\xe9", "a.py")
    assert fixes(repo.path) == {"a.py": 1}
    assert run_json("commits", repo.path)["commits"][0]["subject"] == "Fix crash in caf\ufffd"


def test_only_the_real_fix_counts(repo):
    repo.edit("Start", "README.md", "src/_pytest/main.py", "lib/contest.py", "lib/other.py")
    repo.edit("fix typo", "README.md", "lib/other.py")
    repo.edit("Fix crash on empty input", "src/_pytest/main.py", "lib/contest.py")
    assert fixes(repo.path) == {"src/_pytest/main.py": 1, "lib/contest.py": 1, "lib/other.py": 0}


def test_words_that_only_contain_fix_or_bug(repo):
    words = {"add prefix": 0, "fixture": 0, "dispatch": 0, "debug": 0, "bugfix": 1, "fixed": 1}
    repo.edit("Start", *(f"{word}_.py" for word in words))
    for word in words:
        repo.edit(word, f"{word}_.py")
    assert fixes(repo.path) == {f"{word}_.py": fixed for word, fixed in words.items()}


@pytest.mark.parametrize("message", ["fix(deps): bump", "fix: crash"])
def test_a_bot_is_out_of_labels_and_metrics(repo, message):
    repo.edit("Start", "a.py")
    repo.edit(message, "a.py", author=BOT)
    assert counts(repo.path) == {"a.py": (1, 0)}
    assert run_json("commits", repo.path)["commits"][0]["reason"] == "written by a bot"


@pytest.mark.parametrize(("files", "marked"), [(10, 1), (11, 0)])
def test_a_sweeping_fix_marks_nothing(repo, files, marked):
    paths = [f"m{number}.py" for number in range(files)]
    repo.edit("Start", *paths)
    repo.edit("fix: everywhere", *paths, "README.md", "tests/test_a.py")
    assert fixes(repo.path) == dict.fromkeys(paths, marked)


def test_a_fix_does_not_mark_a_file_that_it_adds_or_only_moves(repo):
    repo.edit("Start", "a.py")
    repo.edit("fix: crash", "new.py")
    repo.rename("a.py", "b.py", "fix: wrong place")
    assert fixes(repo.path) == {"b.py": 0, "new.py": 0}


def test_the_users_pattern_and_corrections(repo):
    repo.edit("Start", "a.py", "b.py", "c.py")
    repo.edit("PANNE-7 Absturz", "a.py")
    quiet, loud = repo.edit("feat: quietly mend", "b.py"), repo.edit("fix: not really", "c.py")
    config = f'[fixes]\npattern = "^PANNE-"\nfix = ["{repo.sha(quiet)[:8]}"]\nnot_fix = ["{repo.sha(loud)}"]\n'
    (repo.path / ".bugrank.toml").write_text(config)
    assert fixes(repo.path) == {"a.py": 1, "b.py": 1, "c.py": 0}


def test_mailmap_joins_a_persons_addresses():
    authors = ["Ada <ada@new>", "ada <ADA@old>", "A <shared@x>", "B <shared@x>", "Talbot <talbot@x>", BOT]
    people = identify(authors, "# people\nAda L <ada@new>\nAda L <ada@new> <ada@old>\nAda L <ada@new> A <shared@x>\n")
    assert people.person.tolist() == [0, 0, 0, 1, 2, 3]
    assert people.names[0] == "Ada L"
    assert people.is_bot.tolist() == [False] * 5 + [True]


@pytest.mark.parametrize(
    "subject", ['Revert "Revert "Add X""', 'Reapply "Add X"', 'Revert "Take X out"', "Fix X back in"]
)
def test_putting_a_change_back_is_no_fix(repo, subject):
    repo.edit("Start", "a.py")
    without = repo.files["a.py"]
    added = repo.sha(repo.edit("Add X", "a.py"))
    with_x = repo.files["a.py"]
    revert = repo.sha(repo.commit(f'Revert "Add X"\n\nThis reverts commit {added}.', {"a.py": without}))
    back = repo.sha(repo.commit(f"{subject}\n\nThis reverts commit {revert}.", {"a.py": with_x}))
    again = repo.sha(repo.commit(f"Revert X again\n\nThis reverts commit {back}.", {"a.py": without}))
    rows = {row["sha"]: row for row in run_json("commits", repo.path)["commits"]}
    assert (rows[back]["fix"], rows[back]["reason"]) == (False, "puts a reverted change back")
    assert [row["sha"] for row in run_json("causes", repo.path)["fixes"]] == [again, revert]
