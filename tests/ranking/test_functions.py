"""The function that a file's row points at."""

import pytest

from bugrank.commands.scan import scan_document
from bugrank.ranking.functions import riskiest_functions
from bugrank.study.study import open_study
from support.programs import extend, function

FIX = "fix: wrong result"
PROGRAM = function("long", lines=16) + function("short", lines=10) + function("tiny", lines=2)


def riskiest(repo, *paths, limit=1):
    with open_study(repo.path) as study:
        return riskiest_functions(study.history, paths, limit)


def test_without_changes_the_longest_is_named(repo):
    repo.commit("Start", {"a.py": PROGRAM})
    expected = {"name": "long", "line": 1, "end_line": 18, "reasons": ["18 lines, the longest of 3 functions"]}
    assert riskiest(repo, "a.py") == {"a.py": [expected]}
    assert [found["name"] for found in riskiest(repo, "a.py", limit=5)["a.py"]] == ["long", "short", "tiny"]


@pytest.mark.parametrize("path", ["b.py", "a b.py", 'é "q"\t\n*.py', "caf\udce9.py", ":x.py"])
def test_fixes_are_found_after_a_shift_and_a_rename(repo, path):
    repo.commit("Start", {"a.py": PROGRAM})
    first = extend(repo, FIX, "a.py", "short")
    repo.commit("Move", {"a.py": None, path: "import os\n" * 5 + repo.files["a.py"]})
    second = extend(repo, FIX, path, "short")
    (found,) = riskiest(repo, path)[path]
    assert (found["name"], found["line"]) == ("short", 26)
    assert (
        found["reasons"][0]
        == f"changed by 2 of the file's latest fixes ({repo.sha(second)[:10]}, {repo.sha(first)[:10]})"
    )


def test_a_fix_that_only_removes_a_line_counts(repo):
    repo.commit("Start", {"a.py": PROGRAM.replace("def short(x):\n", "def short(x):\n    x += 1\n")})
    repo.commit(FIX, {"a.py": PROGRAM})
    assert riskiest(repo, "a.py")["a.py"][0]["name"] == "short"


@pytest.mark.parametrize("after", ["def short(x):\n    # why\n\n", "def short( x ):\n"])
def test_comments_and_spaces_do_not_count(repo, after):
    repo.commit("Start", {"a.py": PROGRAM})
    repo.commit(FIX, {"a.py": PROGRAM.replace("def short(x):\n", after)})
    assert not any(
        "fixes" in reason for found in riskiest(repo, "a.py", limit=3)["a.py"] for reason in found["reasons"]
    )


def test_files_without_functions_have_none(repo):
    repo.commit("Start", {"a.py": "x = 1\n", "run.sh": "f() { echo 1; }\n", "b.py": b"\0" * 50, "c.py": ""})
    repo.commit("Add", {"d.h": "int declared(void);\n" * 99 + "int one(void) { return 1; }\n"})
    paths = [*repo.files, "absent.py"]
    assert riskiest(repo, *paths) == {path: [] for path in paths}
    assert riskiest(repo) == {}


def named(repo):
    with open_study(repo.path) as study:
        found = scan_document(study)["files"][0]["riskiest_function"]
    return found and found["name"]


def test_a_scan_names_a_function_only_while_a_change_speaks_against_it(repo):
    repo.commit("Start", {"a.py": PROGRAM})
    assert named(repo) is None
    extend(repo, FIX, "a.py", "short")
    assert named(repo) == "short"
    repo.commit("Import", {"a.py": "import os\n" * 5 + repo.files["a.py"]}, days=800)
    assert named(repo) is None


def test_a_long_docstring_is_neither_size_nor_a_change(repo):
    stub = 'def stub(x):\n    """Say why.\n' + "".join(f"    Reason number {n}.\n" for n in range(60)) + '    """\n'
    repo.commit("Start", {"a.py": stub + function("short")})
    repo.commit(FIX, {"a.py": repo.files["a.py"].replace("number 30.\n", "number 30.\n    And one more.\n")})
    found = riskiest(repo, "a.py", limit=2)["a.py"]
    assert [(each["name"], len(each["reasons"])) for each in found] == [("short", 1), ("stub", 1)]


def test_only_the_first_hundred_rows_of_a_scan_get_one(repo):
    repo.commit("Start", {f"src/m{number}.py": function(f"f{number}") for number in range(103)})
    repo.commit("Extend", {path: text.replace("return x", "return -x") for path, text in repo.files.items()})
    with open_study(repo.path) as study:
        rows = scan_document(study, all_rows=True)["files"]
    assert all(row["riskiest_function"]["name"] == f"f{row['path'][5:-3]}" for row in rows[:100])
    assert [row["riskiest_function"] for row in rows[100:]] == [None] * 3
