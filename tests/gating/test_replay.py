import pytest

from bugrank.commands.gate import replay_document
from bugrank.reports import gate_replay
from bugrank.reports.formats import Screen
from bugrank.study.study import open_study
from support.cli import run
from support.gating import ENGINE, PARSER, STEPS, add_module, gate, module, released
from support.repos import CALM


def replay(repo, rev=None, **options):
    with open_study(repo.path, "gate", rev=rev) as study:
        return replay_document(study, **options)


def mend(repo, path, days):
    repo.commit("fix: a limit", {path: repo.files[path].replace("> 7:", ">= 7:")}, days=days)


@pytest.fixture
def shop(repo):
    return released(repo)


@pytest.fixture
def series(shop):
    """Of v1.1.0's two red changes, one is fixed in time. v1.2.0 is green. v1.3.0 is red, but too new to tell."""
    shop.commit("Add steps", {STEPS: module("step")})
    shop.commit("Add to the engine", {ENGINE: shop.files[ENGINE] + module("engine")})
    shop.edit("Tune", CALM[0])
    shop.tag("v1.1.0")
    mend(shop, STEPS, days=10)
    shop.tag("v1.2.0-rc1")
    shop.edit("Write", "README.md")
    shop.tag("v1.2.0")
    mend(shop, ENGINE, days=200)
    shop.commit("Add more", {"src/more.py": module("more", 60)})
    shop.tag("v1.3.0")
    return shop


def test_the_replay_counts_red_changes_and_the_bugs_traced_to_them(shop):
    buggy = shop.sha(shop.commit("Add steps", {STEPS: module("step")}, days=200))
    shop.edit("Work", CALM[0])
    shop.tag("v1.1.0")
    shop.commit("fix: wrong limit", {STEPS: module("step").replace("> 7:", ">= 7:")}, days=20)
    shop.commit("Add more", {"src/more.py": module("more")}, days=200)
    document = replay(shop)
    (release,) = document["releases"]
    assert (release["tag"], release["changes"], release["red"], release["buggy_red"]) == ("v1.1.0", 2, 1, 1)
    red = [(row["sha"], row["buggy"]) for row in document["pull_requests"]["blocking"]]
    assert red[-2:] == [(buggy, True), (shop.sha(), None)]
    for format in ("table", "csv"):
        assert "v1.1.0" in gate_replay.REPORT.render(document, format, Screen())


def test_later_fixes_count_only_within_a_horizon_that_has_passed(series):
    document = replay(series)
    first, _, third = document["releases"]
    assert [(row["tag"], row["base_name"], row["passed"]) for row in document["releases"]] == [
        ("v1.1.0", "v1.0.0", False),
        ("v1.2.0", "v1.1.0", True),
        ("v1.3.0", "v1.2.0", False),
    ]
    assert {row["subject"]: row["buggy"] for row in first["blocking"]} == {
        "Add steps": True,
        "Add to the engine": False,
    }
    assert (third["finished"], third["blocking"][0]["buggy"]) == (0, None)
    assert document["summary"] == {
        "releases": 3,
        "red_releases": 2,
        "changes": 6,
        "red": 3,
        "finished": 4,
        "finished_red": 2,
        "buggy": 1,
        "buggy_red": 1,
    }


def test_each_release_gets_the_verdict_that_the_gate_gave_at_the_time(series):
    def facts(document):
        return {row["sha"]: (row["probability"], row["percentile"]) for row in document["blocking"]}

    series.switch("maintenance")
    add_module(series, PARSER)
    series.tag("v1.3.1")
    then = {tag: gate(series, rev=tag) for tag in ("v1.1.0", "v1.2.0", "v1.3.0", "v1.3.1")}
    series.switch("main")
    series.rename(PARSER, "src/reader.py")
    series.edit("fix: a hang", "src/reader.py")
    series.edit("Go on", ENGINE, days=200)
    releases = replay(series)["releases"]
    assert {row["tag"]: facts(row) for row in releases} == {tag: facts(document) for tag, document in then.items()}


def test_the_newest_releases_alone(series):
    assert [row["tag"] for row in replay(series, releases=1)["releases"]] == ["v1.3.0"]


def test_a_young_history_is_told_that_later_fixes_are_unknown(repo):
    for version in ("v1.0", "v1.1"):
        add_module(repo)
        repo.tag(version)
    assert "later fixes are unknown" in replay(repo)["warnings"][-1]


def test_with_one_release_only_pull_requests_are_replayed(shop):
    document = replay(shop)
    assert document["releases"] == [] and document["pull_requests"]["changes"] > 0
    assert any("no two release tags" in warning for warning in document["warnings"])


def test_the_command_exits_0_however_red(series):
    table = run("gate", series.path, "--replay")
    assert table.returncode == 0
    assert "red on 2 of 3 releases, and blocked 3 of their 6 changes" in " ".join(table.stdout.split())
    (row,) = (line.split() for line in table.stdout.splitlines() if line.lstrip().startswith("v1.1.0"))
    assert row[2:] == ["v1.0.0", "3", "2", "1", "1"]
    assert len(run("gate", series.path, "--replay", "--format", "csv").stdout.splitlines()) == 5
    for wrong in (["--replay", "--base", "v1.0.0"], ["--replay", "--format", "sarif"], ["--releases", "2"]):
        assert run("gate", series.path, *wrong).returncode == 2
