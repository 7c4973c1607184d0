import pytest

from bugrank.commands.gate_replay import replay_document
from bugrank.common.errors import BugrankError
from bugrank.study.study import open_study
from support.cli import run
from support.gating import ENGINE, PARSER, PARSER_TEST, gate, released
from support.repos import HOT, grow


def replay(repo, rev=None, **options):
    with open_study(repo.path, "gate", rev=rev) as study:
        return replay_document(study, **options)


@pytest.fixture
def repo(repo):
    """v1.1.0 is red, and a fix follows. v1.2.0 is green. v1.3.0 is red, and too new to tell."""
    released(repo).edit("Tune", ENGINE, HOT[2])
    repo.edit("Tune", PARSER, PARSER_TEST)
    repo.edit("Add", "src/new.py")
    repo.tag("v1.1.0")
    repo.edit("fix: a crash", ENGINE, "tests/test_engine.py", days=10)
    repo.tag("v1.2.0-rc1")
    repo.edit("Write", "README.md")
    repo.tag("v1.2.0")
    repo.edit("fix: a crash after the horizon", HOT[2], days=200)
    repo.tag("v1.3.0")
    return repo


def test_later_fixes_count_only_within_a_horizon_that_has_passed(repo):
    document = replay(repo, top=3)
    first, second, third = document["releases"]
    assert [(row["tag"], row["base_name"], row["passed"]) for row in document["releases"]] == [
        ("v1.1.0", "v1.0.0", False),
        ("v1.2.0", "v1.1.0", True),
        ("v1.3.0", "v1.2.0", False),
    ]
    assert {row["path"]: row["needed_fix"] for row in first["blocking"]} == {ENGINE: True, HOT[2]: False}
    assert second["cleared"][0]["needed_fix"] is False
    assert (third["outcome"], third["blocking"][0]["needed_fix"]) == (None, None)
    assert document["summary"] == {
        "releases": 3,
        "red": 2,
        "red_share": 0.6667,
        "median_blocked": 1,
        "finished": 2,
        "blocked": {"files": 2, "needed_fix": 1},
        "cleared": {"files": 2, "needed_fix": 0},
        "other": {"files": 1, "needed_fix": 0},
    }


def test_each_release_gets_the_verdict_that_the_gate_gave_at_the_time(repo):
    def facts(document):
        return [(row["path"], row["rank"], row["probability"]) for row in document["blocking"] + document["cleared"]]

    repo.switch("maintenance")
    repo.edit("Backport", PARSER)
    repo.tag("v1.3.1")
    then = {tag: gate(repo, rev=tag) for tag in ("v1.1.0", "v1.2.0", "v1.3.0", "v1.3.1")}
    repo.switch("main")
    repo.rename(PARSER, "src/reader.py")
    repo.edit("fix: a hang", "src/reader.py")
    repo.commit("Look away", {".gitattributes": "src/engine.py linguist-generated\n"}, days=200)
    releases = replay(repo)["releases"]
    assert {row["tag"]: facts(row) for row in releases} == {tag: facts(document) for tag, document in then.items()}
    assert [(row["path"], row["needed_fix"]) for row in releases[-1]["blocking"]] == [(PARSER, True)]


def test_the_newest_releases_alone(repo):
    document = replay(repo, releases=1)
    assert [row["tag"] for row in document["releases"]] == ["v1.3.0"]
    assert "later fixes are unknown" in document["warnings"][-1]


def test_one_release_is_too_few(repo):
    with pytest.raises(BugrankError, match="no second release tag"):
        replay(repo, rev="v1.0.0")


def test_the_command_exits_0_however_red(repo):
    grow(repo, 1)
    table = run("gate", repo.path, "--replay", "--top", "3")
    assert table.returncode == 0 and table.stdout.startswith("The gate would have been red on 2 of 3 releases (67%)")
    assert ["blocked", "2", "1", "50%"] in [line.split() for line in table.stdout.splitlines()]
    assert len(run("gate", repo.path, "--replay", "--format", "csv").stdout.splitlines()) == 4
    for wrong in (["--replay", "--base", "v1.0.0"], ["--replay", "--format", "sarif"], ["--releases", "2"]):
        assert run("gate", repo.path, *wrong).returncode == 2
