"""A pull request's number names a cause only where the words say so."""

import pytest

from bugrank.study.study import open_study
from support.cli import run_json


@pytest.fixture
def shop(repo):
    repo.edit("Start", "a.py", "b.py", "c.py")
    return repo


def named(repo):
    return run_json("causes", repo.path, "--fix", "HEAD")["fixes"][0]["named"]


@pytest.mark.parametrize(
    "message",
    [
        "Round the total\n\nA regression from #41.",
        "Fix the total, introduced by #41",
        "Fix the rounding introduced in PR #41",
        "fix: wrong total\n\nThis was introduced in pull request 41.",
        "fix: wrong total\n\nCaused by GH-41 (#50)",
        "fix(types): propagate types (#50)\n\nPR #41 introduced `Merge<M>` for `get`, but `on` was not updated.",
        "Round the total\n\n#41 broke it.",
        "Round the total\n\nBroken by #7 and #41.",
        "Round the total\n\nRegressed-by: #41",
        "Round the total\n\nBroken by https://github.com/ada/shop/pull/41",
        'Revert "Add taxes" (#50)\n\nReverts ada/shop#41',
        "fix: wrong total\n\nIntroduced by {0}.",
        'Round the total\n\nCommit {0} ("Add taxes") introduced a subtle bug.',
    ],
)
def test_words_that_name_a_pull_request(shop, message):
    cause = shop.sha(shop.edit("Add taxes (#41)", "a.py"))
    shop.edit("Add discounts (#410)", "a.py")
    shop.edit(message.format(cause[:10]), "a.py")
    (row,) = run_json("causes", shop.path)["fixes"]
    assert (row["named"], row["cause"]["sha"], row["cause"]["confidence"]) == ([cause], cause, 1)


@pytest.mark.parametrize(
    "message",
    [
        "Fixes #41",
        "Round the total\n\nFixes: #41",
        "fix: wrong total\n\nFollow-up to #41. See also PR #41.",
        "fix: wrong total\n\nThis is not a regression from #41.",
        "fix: wrong total\n\nThe bug was not introduced by #41.",
        "fix: use the helper introduced by #41",
        "fix: wrong total\n\nThe option `tax` was introduced by #41.",
        "feat: extend the option introduced in #41",
        "feat: discounts\n\nPR #41 introduced taxes, and this adds discounts.",
        "fix: wrong total\n\nA regression from other/library#41.",
        "fix: wrong total\n\nA regression from [#41](https://github.com/other/library/pull/41).",
        "fix: wrong total\n\nA regression from #4.",
        "fix: regression from #50 (#50)",
        'Revert "Fix a regression from #41"',
    ],
)
def test_words_that_only_mention_one(shop, message):
    shop.edit("Add taxes (#41)", "a.py")
    shop.edit(message, "b.py")
    assert named(shop) == []


def test_a_number_on_two_landings_or_on_a_later_one_names_neither(shop):
    early = shop.edit("fix: regression from #41", "a.py")
    shop.edit("Add taxes (#41)", "a.py")
    shop.edit("Add discounts (#41)", "a.py")
    shop.edit("fix: regression from #41", "a.py")
    rows = run_json("causes", shop.path)["fixes"]
    assert rows[1]["sha"] == shop.sha(early) and [row["named"] for row in rows] == [[], []]


@pytest.mark.parametrize(
    ("merge", "citation", "is_named"),
    [
        ("Merge pull request #41 from ada/taxes", "#41", True),
        ("Merge branch 'taxes' into 'main'\n\nSee merge request ada/shop!41", "!41", True),
        ("Merge branch 'taxes' into 'main'\n\nSee merge request ada/shop!41", "#41", False),
        ("Merged PR 41: Add taxes", "PR 41", True),
    ],
)
def test_a_merge_is_named_and_stands_for_its_commits(shop, merge, citation, is_named):
    shop.switch("taxes")
    shop.edit("Prepare", "b.py", "c.py")
    wrote = shop.sha(shop.edit("Add taxes", "a.py"))
    shop.switch("main")
    landing = shop.sha(shop.merge("taxes", merge))
    shop.commit(f"fix: regression from {citation}", {"a.py": shop.files["a.py"].replace("edit =", "tax =")})
    assert named(shop) == [landing] * is_named
    with open_study(shop.path) as study:
        assert study.history.sha(study.causes.best[0][-1]) == wrote


def test_the_saved_causes_are_those_of_a_fresh_search(shop, monkeypatch):
    monkeypatch.setattr("bugrank.miners.lines.named._SAVED_EVERY", 3)
    shop.edit("Add taxes (#41)", "a.py")
    expected = {}
    for row in range(2, 7):
        shop.edit("Round the total\n\nA regression from #41.", "a.py")
        expected[row] = [(1, "regression")]
        with open_study(shop.path) as study:
            assert study.fixes.named == expected
