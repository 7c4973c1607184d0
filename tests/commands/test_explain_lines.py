"""`bugrank explain PATH:LINE`."""

import csv
import io

import pytest

import bugrank
from support.cli import refusal, run, run_json
from support.guarded import CHECK, FILES, FILES_TEST, FIX_SUBJECT, FIX_TEST, GUARDED, OLD_TEST, guarded, rewrite
from support.repos import Repo, source


@pytest.fixture
def project(repo):
    return guarded(repo)


@pytest.fixture(scope="module")
def unchanged(tmp_path_factory):
    return guarded(Repo(tmp_path_factory.mktemp("guarded")))


def explain(repo, typed, *flags):
    return run_json("explain", typed, *flags, cwd=repo.path)


def past(document):
    """Each run of lines, with its writer and its fixes."""
    return [
        (row["line"], row["end_line"], row["sha"], [fix["sha"] for fix in row["fixes"]]) for row in document["lines"]
    ]


def test_a_line_has_its_writer_and_its_fix_with_issue_and_test(unchanged):
    document = explain(unchanged, f"{FILES}:4-7")
    start, fix = unchanged.start, unchanged.fix
    assert past(document) == [(4, 4, start, []), (5, 6, fix, [fix]), (7, 7, start, [])]
    (row,) = document["lines"][1]["fixes"]
    assert (document["path"], row["subject"], row["issues"]) == (FILES, FIX_SUBJECT, ["#12"])
    assert row["tests"] == [{"name": "test_parent_is_refused", "path": FILES_TEST, "line": 5, "state": "runs"}]
    assert document["test_commands"] == [f"pytest {FILES_TEST}"]


def test_every_format_names_the_fix_and_has_no_odds(unchanged):
    table = run("explain", f"{FILES}:5", cwd=unchanged.path).stdout
    assert all(part in table for part in (unchanged.fix[:10], FIX_SUBJECT, "#12", f"{FILES_TEST}:5"))
    assert "%" not in table and "chance" not in table
    (row,) = csv.DictReader(io.StringIO(run("explain", f"{FILES}:5", "--format", "csv", cwd=unchanged.path).stdout))
    assert (row["line"], row["fix"]) == ("5", unchanged.fix)
    assert list(bugrank.explain(f"{FILES}:5", unchanged.path).fixes["sha"]) == [unchanged.fix]


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        (f"{FILES}:5:12", (5, 5)),  # from a compiler
        (f"{FILES}:5:", (5, 5)),  # from grep
        (f"{FILES}#L5-L6", (5, 6)),  # from a forge
        (f"./{FILES}:5,6", (5, 6)),
        ("src\\files.py:5", (5, 5)),
        (f"{FILES}:join", (1, 8)),
        (f"{FILES}::join", (1, 8)),
        ("join", (1, 8)),
        ("size()", (11, 13)),
    ],
)
def test_lines_are_read_as_people_paste_them(unchanged, typed, lines):
    document = explain(unchanged, typed)
    assert (document["path"], document["line"], document["end_line"]) == (FILES, *lines)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (f"{FILES}:0", "from 1 to 13"),
        (f"{FILES}:14", "from 1 to 13"),
        (f"{FILES}:6-5", "run backwards"),
        (f"{FILES}:-3", "is no line"),
        (f"{FILES}:{'9' * 30}", "is no line"),
        (f"{FILES}:joim", "Did you mean join?"),
        ("src/filez.py:5", FILES),
        ("no_such_function", "no_such_function"),
    ],
)
def test_what_names_no_lines_is_refused_with_a_remedy(unchanged, typed, message):
    assert message in refusal("explain", typed, cwd=unchanged.path)


def test_a_name_that_two_files_define_is_refused_with_both(project):
    project.commit("Add", {"src/words.py": "def join(words):\n    return ' '.join(words)\n"})
    message = refusal("explain", "join", cwd=project.path)
    assert f"{FILES}:1-8" in message and "src/words.py:1-2" in message


def test_a_file_with_a_colon_in_its_name_is_a_file(project):
    project.commit("Add", {"src/a.py:1": source("a"), "src/b:c.py": source("b")})
    assert explain(project, "src/a.py:1")["about"] == "file"
    assert explain(project, "src/b:c.py:2")["path"] == "src/b:c.py"


def test_fixes_are_followed_through_rewordings_moves_renames_and_layout(project):
    second = rewrite(project, "fix: backslashes escape too", '"../"', '("../", "..\\\\")')
    writer = rewrite(project, "Use a clearer word", "name", "part")
    function, _, rest = project.files[FILES].partition("\n\n\n")
    project.commit("Move join", {FILES: rest, "src/other.py": project.files["src/other.py"] + function + "\n"})
    project.rename("src/other.py", "lib/paths.py")
    rewrite(project, "Indent with tabs", "    ", "\t", "lib/paths.py")
    document = explain(project, "lib/paths.py:25")
    assert past(document) == [(25, 25, writer, [second, project.fix])]
    assert document["first_written"]["sha"] == project.fix


def test_a_line_that_took_the_place_of_a_fixs_has_that_fix_whatever_its_words(project):
    writer = rewrite(project, "Tell the caller", "raise OutsideFolder(name)", "return refusal(folder)")
    assert past(explain(project, f"{FILES}:6")) == [(6, 6, writer, [project.fix])]


@pytest.mark.parametrize(
    ("files", "today"),
    [
        ({FILES_TEST: None, "tests/unit/test_paths.py": OLD_TEST + FIX_TEST}, ("tests/unit/test_paths.py", 5, "runs")),
        ({FILES_TEST: OLD_TEST, "tests/test_safety.py": FIX_TEST}, ("tests/test_safety.py", 3, "runs")),
        ({FILES_TEST: OLD_TEST + FIX_TEST.replace("parent_is_refused", "no_way_out")}, (FILES_TEST, 5, "runs")),
        ({FILES_TEST: OLD_TEST + FIX_TEST.replace("def", "@pytest.mark.skip\ndef")}, (FILES_TEST, 5, "switched off")),
        ({FILES_TEST: OLD_TEST}, (None, None, "gone")),
    ],
    ids=["file renamed", "moved", "renamed", "skipped", "deleted"],
)
def test_a_fixs_test_is_shown_where_it_is_today(project, files, today):
    project.commit("Tidy the tests", files)
    (test,) = explain(project, f"{FILES}:5")["fixes"][0]["tests"]
    assert (test["path"], test["line"], test["state"]) == today


def test_lines_are_numbered_as_in_the_work_tree_unless_a_revision_is_named(project):
    edited = "import os\n\n" + GUARDED.replace("OutsideFolder(name)", "OutsideFolder(folder, name)")
    (project.path / FILES).write_bytes(edited.replace("\n", "\r\n").encode())
    assert past(explain(project, f"{FILES}:7")) == [(7, 7, project.fix, [project.fix])]
    assert past(explain(project, f"{FILES}:7", "--rev", "HEAD")) == [(7, 7, project.start, [])]
    assert past(explain(project, f"{FILES}:1")) == [(1, 1, None, [])]
    document = explain(project, f"{FILES}:8")
    assert past(document) == [(8, 8, None, [project.fix])] and document["lines"][0]["uncommitted"]


def test_a_test_has_a_past_too(unchanged):
    assert past(explain(unchanged, f"{FILES_TEST}:6")) == [(6, 6, unchanged.fix, [unchanged.fix])]


def test_a_fix_that_was_reverted_and_tried_again_is_a_chain(project):
    revert = rewrite(project, f'Revert "{FIX_SUBJECT}"\n\nThis reverts commit {project.fix}.', CHECK, "")
    retry = rewrite(project, f'Reapply "{FIX_SUBJECT}"', "    target =", CHECK + "    target =")
    follow_up = rewrite(project, "fix: backslashes escape too", '"../"', '("../", "..\\\\")')
    (chain,) = explain(project, f"{FILES}:5")["chains"]
    assert [(step["sha"], step["role"]) for step in chain] == [
        (project.fix, "fix"),
        (revert, "revert"),
        (retry, "retry"),
        (follow_up, "follow-up"),
    ]
    assert explain(project, f"{FILES}:size")["chains"] == []


def test_a_long_past_fits_a_screen(project):
    for number in range(30):
        rewrite(project, f"fix: wrong limit {number}", "return target", f"return target[:{number}]")
    assert len(run("explain", "join", cwd=project.path).stdout.splitlines()) <= 24
    assert run("explain", "join", "--all", cwd=project.path).stdout.count("wrong limit") >= 30
