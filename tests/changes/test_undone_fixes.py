"""What the notes say of a fix that is undone, and of lines that were hard to fix."""

import pytest

from support.gating import gate, module, review
from support.guarded import CHECK, FILES, FILES_TEST, FIX_SUBJECT, FIX_TEST, GUARDED, OLD_TEST, guarded, rewrite


@pytest.fixture
def project(repo):
    return guarded(repo)


def notes(document, kind="undoes_fix"):
    return [note for note in document["notes"] if note["kind"] == kind]


def test_two_deleted_checks_name_each_fix_and_its_test(project):
    second_test = '\n\ndef test_bare_parent():\n    assert join("a", "..") is None\n'
    second = project.commit(
        "fix: a bare parent escapes too",
        {
            FILES: GUARDED.replace("is_absolute(name):", 'is_absolute(name) or name == "..":'),
            FILES_TEST: project.files[FILES_TEST] + second_test,
        },
    )
    rewrite(project, "Use a clearer word", "name", "part")
    project.rename(FILES, "src/paths.py")
    unchecked = project.files["src/paths.py"].replace(' or part == ".."', "").replace(CHECK.replace("name", "part"), "")
    (project.path / "src/paths.py").write_text(unchecked)

    document = review(project, worktree=True)
    found = [(note["fix"]["sha"], note["path"], note["tests"][0]["name"]) for note in notes(document)]
    assert found == [
        (project.sha(second), "src/paths.py", "test_bare_parent"),
        (project.fix, "src/paths.py", "test_parent_is_refused"),
    ]
    text = notes(document)[1]["text"]
    assert all(part in text for part in (project.fix[:10], FIX_SUBJECT, "test_parent_is_refused", "still there"))
    assert document["test_commands"] == [f"pytest {FILES_TEST}"]
    assert not gate(project, worktree=True, policy="notes")["passed"]


@pytest.mark.parametrize(
    ("tests", "went_too"),
    [
        (OLD_TEST, True),
        (None, True),
        (OLD_TEST + FIX_TEST.replace("def", "@pytest.mark.skip\ndef"), True),
        (OLD_TEST + FIX_TEST.replace("test_parent_is_refused", "test_no_way_out"), False),
    ],
    ids=["deleted", "its file is deleted", "skipped", "renamed"],
)
def test_the_note_says_whether_the_test_went_too(project, tests, went_too):
    project.commit("Simplify", {FILES: GUARDED.replace(CHECK, ""), FILES_TEST: tests})
    (note,) = notes(review(project, "HEAD~1"))
    assert [test["went_too"] for test in note["tests"]] == [went_too]
    assert ("went too" in note["text"]) == went_too


def test_a_check_that_moves_to_another_file_is_not_lost(project):
    helper = "def check_inside(path):\n" + CHECK.replace("name", "path")
    project.commit("Check sooner", {FILES: GUARDED.replace(CHECK, ""), "src/checks.py": helper})
    assert notes(review(project, "HEAD~1")) == []


def test_a_check_that_a_later_change_brings_back_in_other_words_is_not_lost(project):
    project.tag("v1.0.0")
    rewrite(project, "Simplify", CHECK, "")
    rewrite(project, "Check again", "    target =", CHECK.replace("name.", "str(name).") + "    target =")
    assert notes(review(project)) == []


def test_a_change_to_lines_whose_fix_needed_another_gets_a_note(project):
    second = rewrite(project, "fix: backslashes escape too", '"../"', '("../", "..\\\\")')
    rewrite(project, "Allow a list of parents", '("../", "..\\\\")', "PARENTS")
    (note,) = notes(review(project, "HEAD~1"), "fix_chain")
    assert [(step["sha"], step["role"]) for step in note["chain"]] == [(project.fix, "fix"), (second, "follow-up")]
    assert (note["path"], note["line"]) == (FILES, 5)
    assert gate(project, "HEAD~1", policy="notes")["passed"]
    rewrite(project, "Count bytes", "entry.size", "entry.bytes")
    assert notes(review(project, "HEAD~1"), "fix_chain") == []


def test_where_a_file_is_reworked_the_place_names_the_fix_and_nothing_blocks(project):
    renamed = GUARDED.replace("OutsideFolder", "Escape")
    project.commit("Add limits", {FILES: renamed + module("limit", 3)})
    unchecked = renamed.replace(CHECK.replace("OutsideFolder", "Escape"), "")
    project.commit("Rework", {FILES: unchecked + "LIMITS = load_limits()\n"})
    document = review(project, "HEAD~1")
    assert notes(document) == [] and gate(project, "HEAD~1", policy="notes")["passed"]
    assert any(
        f"removes code of the fix {project.fix[:10]}" in why for at in document["places"] for why in at["reasons"]
    )
