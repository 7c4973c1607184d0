"""The data behind the HTML report."""

from bugrank.commands.scan import overview_document, scan_document
from bugrank.reports.scan_page import movers
from bugrank.study.study import open_study
from support import reported
from support.cli import run, spawn
from support.repos import grow


def rows_by_path(document):
    return {row["path"]: row for row in document["overview"]["rows"]}


def test_each_row_has_its_newest_fixes(scan):
    row = rows_by_path(scan)["src/util/module_8.py"]
    subjects = [scan["overview"]["commits"][index]["subject"] for index in row["fixes"]]
    assert subjects == [f"fix: lost value {number}" for number in range(8, 2, -1)]
    assert row["fix_count"] >= 8


def test_movement_is_against_a_scan_of_the_last_release_through_renames(released, scan):
    with open_study(released, rev="v1.0") as study:
        then = {row["path"]: (row["rank"], row["probability"]) for row in scan_document(study, all_rows=True)["files"]}
    then["src/core/engine.py"] = then.pop("src/engine.py")
    assert {path: (row["earlier_rank"], row["earlier_probability"]) for path, row in rows_by_path(scan).items()} == then
    assert scan["overview"]["since"]["tag"] == "v1.0"
    rose, _ = movers(scan["overview"]["rows"], top=5)
    assert rose[0]["path"] == "src/util/module_8.py"


def test_without_a_tag_it_is_one_horizon_ago_until_a_tag_appears(repo):
    def cached():
        with open_study(repo.path) as study:
            return overview_document(study)

    grow(repo, commits=100)
    document = cached()
    assert document["overview"]["since"]["revision"] == document["check"]["revision"]
    assert "one horizon ago" in reported.rendered(document, "html")
    repo.git("tag", "v2.0", "HEAD~3")
    assert cached()["overview"]["since"]["tag"] == "v2.0"


def test_a_tag_on_a_release_branch_stands_for_its_branch_point(repo):
    fork = grow(repo, commits=20).sha()
    repo.switch("stable")
    repo.edit("Release", "src/parser.py")
    repo.tag("1.0.0")
    repo.switch("main")
    repo.edit("Add a file", "src/new.py")
    document = reported.overview(repo.path)
    assert document["overview"]["since"].items() >= {"tag": "1.0.0", "revision": fork, "on_main_line": False}.items()
    assert rows_by_path(document)["src/new.py"]["earlier_rank"] is None


def test_the_same_revision_gives_the_same_bytes_in_any_clone(released, repo, tmp_path):
    repo.git("clone", "-q", "--bare", str(released), str(tmp_path / "other.git"))
    first = spawn("scan", released, "--format", "html", env={"PYTHONHASHSEED": "1", "TZ": "Asia/Tokyo"})
    second = spawn("scan", tmp_path / "other.git", "--format", "html", "--no-cache", env={"PYTHONHASHSEED": "2"})
    third = run("scan", released, "--format", "html")
    assert first.stdout.startswith("<!doctype html>"), first.stderr
    assert len({first.stdout, second.stdout, third.stdout}) == 1
