"""`bugrank causes --since`, and the summary of a period."""

from datetime import date

import pytest

import bugrank
from support.cli import refusal, run, run_json
from support.guarded import FILES, guarded, rewrite
from support.repos import Repo


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """One fix in January 2020, a release, and from April on three fixes of one line and one of another."""
    repo = guarded(Repo(tmp_path_factory.mktemp("periods")))
    repo.tag("v1.0.0")
    rewrite(repo, "fix: sizes are in blocks", "entry.size", "entry.size * 512", days=100)
    rewrite(repo, "fix: blocks are larger", "512", "1024")
    rewrite(repo, "fix: blocks vary", "1024", "entry.block")
    rewrite(repo, "fix: no error for absolute names", "return None", "raise Absolute(name)")
    return repo


@pytest.mark.parametrize(
    "since", ["v1.0.0", "HEAD~4", "2020-02-01", "2020/2/1", "2020-02", "2020-02-01T10:00:00+02:00", "2 weeks ago"]
)
def test_the_list_and_the_summary_hold_only_the_period(project, since):
    document = run_json("causes", project.path, "--since", since, "--all")
    assert len(document["fixes"]) == document["summary"]["fixes"] == 4
    assert project.fix not in [fix["sha"] for fix in document["fixes"]]


def test_python_takes_a_date(project):
    assert len(bugrank.causes(project.path, since=date(2020, 2, 1)).fixes) == 4


def test_the_summary_names_the_function_with_the_longest_chain(project):
    (chain,) = run_json("causes", project.path)["summary"]["chains"]
    assert (chain["path"], chain["name"]) == (FILES, "size")
    assert [step["role"] for step in chain["steps"]] == ["fix", "follow-up", "follow-up"]
    assert f"{FILES}:size  3 fixes" in run("causes", project.path).stdout
    assert run_json("causes", project.path, "--since", "HEAD~1")["summary"]["chains"] == []


def test_a_period_without_fixes_says_so(project):
    document = run_json("causes", project.path, "--since", "2031-01-01")
    assert document["fixes"] == [] and "no commit since 2031-01-01 " in document["warnings"][0]


@pytest.mark.parametrize("since", ["03/04/2020", "2020-13-01", "v9", ""])
def test_what_is_no_date_and_no_commit_is_refused(project, since):
    assert "year first" in refusal("causes", project.path, "--since", since)


def test_one_fix_has_no_period(project):
    assert "one of them" in refusal("causes", project.path, "--since", "v1.0.0", "--fix", "HEAD")


@pytest.mark.parametrize("flags", [("--fix", "HEAD"), ("--since", "HEAD~1")])
def test_one_fix_gets_no_statistics(project, flags):
    table = run("causes", project.path, *flags).stdout
    assert project.start[:10] in table
    assert "median" not in table and "1 of 1" not in table and "within" not in table
