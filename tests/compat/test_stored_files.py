"""The files that a pinned release left with its users are still read, and nothing in them is lost."""

import gzip
import json
import shutil
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

import pytest
from compat import scenario

from bugrank.gating.signoffs import FILE
from support.cli import run, run_json
from support.gating import files_to_read, gate, outcome
from support.tracker_server import TrackerServer, tickets

CONFIG_FILES = pytest.mark.parametrize(
    ("stored", "name"), [("bugrank.toml", ".bugrank.toml"), ("in-pyproject.toml", "pyproject.toml")]
)
# The first release that signed off whole changes, and that had keys for review, causes and files.
WITH_CHANGES = Path(__file__).parent / "0116bdd"


def assert_holds(new, old):
    """`new` has every value of `old`, and perhaps more keys."""
    if isinstance(old, dict):
        assert old.keys() <= new.keys()
        for key in old:
            assert_holds(new[key], old[key])
    elif isinstance(old, list):
        for new_item, old_item in zip(new, old, strict=True):
            assert_holds(new_item, old_item)
    else:
        assert new == old


def configured(shop, *command):
    """The command's document. The config is what asks for JSON."""
    done = run(*command, cwd=shop.path)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@CONFIG_FILES
def test_config_steers_the_scan(release, shop, stored, name):
    shutil.copyfile(release / stored, shop.path / name)
    scan = configured(shop, "scan")
    assert_holds(scan, {"horizon_days": 90, "level": "function", "by": "density", "model": {"name": "logistic"}})
    assert len(scan["functions"]) == 4


def test_config_steers_the_other_commands(release, shop):
    # The gate reads the config at its base.
    shop.commit("Configure bugrank", {".bugrank.toml": (release / "bugrank.toml").read_text()})
    shop.tag("v1.4.0")
    shop.edit("Extend the parser", "src/parser.py")

    backtest = configured(shop, "backtest")
    assert_holds(backtest, {"k": 3, "level": "class", "by": "density"})
    assert {cutoff["tag"] for cutoff in backtest["cutoffs"]} == {"v1.1.0", "v1.2.0"}
    assert_holds(configured(shop, "gate"), {"policy": "changes", "k": 7, "advisory": True, "horizon_days": 90})
    assert_holds(configured(shop, "review", "--format", "json"), {"base_name": "v1.4.0", "horizon_days": 90})
    replay = configured(shop, "gate", "--replay", "--format", "json")
    assert_holds(replay["policy"], {"name": "changes", "top": 7, "min_coverage": 0.6})
    assert [row["tag"] for row in replay["releases"]] == ["v1.3.0", "v1.4.0"]
    assert len(configured(shop, "metrics")["classes"]) == 2
    assert configured(shop, "explain", "src/mail.py")["not_ranked"]["role"] == "excluded"
    assert "examples/demo.py" in {sample["path"] for sample in configured(shop, "dataset")["samples"]}
    fixes = {commit["subject"]: commit["fix"] for commit in configured(shop, "commits")["commits"]}
    assert fixes["SHOP-1 Round the total"], "the issues and [tracker]"
    assert fixes["feat: syntax 5"], "pattern"
    assert fixes["feat: option 1"], "fix"
    assert not fixes["fix: wrong result 0"], "not_fix"


def test_config_steers_the_commands_that_came_later(shop):
    shop.commit("Configure bugrank", {".bugrank.toml": (WITH_CHANGES / "bugrank.toml").read_text()})
    shop.tag("v1.4.0")
    shop.edit("Extend the parser", "src/parser.py")
    assert configured(shop, "gate")["percentile"] == 85
    assert configured(shop, "review")["budget"] == 50
    assert len(configured(shop, "causes")["fixes"]) == 3
    assert {row["path"]: row["role"] for row in configured(shop, "files")["files"]}["src/mail.py"] == "excluded"


@CONFIG_FILES
@pytest.mark.parametrize("command", ["gate", "gate --replay", "review", "scan"])
def test_the_file_policys_keys_give_one_warning(release, shop, stored, name, command):
    text = (release / stored).read_text()
    shop.commit("Configure bugrank", {name: text})
    shop.tag("v1.4.0")
    scenario.add_checkout(shop)
    done = run(*command.split(), "--format", "json", cwd=shop.path)
    assert done.returncode == 0, done.stderr
    document = json.loads(done.stdout)
    (warning,) = (warning for warning in document["warnings"] if "config" in warning)
    assert done.stderr.count(warning) == 1
    assert all(part in warning for part in ("min_chance", "min_lines", "model", "[gate]", "Delete those lines"))
    assert ('policy = "files"' in warning) == ('policy = "files"' in text)
    if command == "gate":
        assert (document["policy"], outcome(document)) == ("changes", ([shop.sha()], []))


@pytest.mark.parametrize("scope", ["release", "branch"])
def test_a_changes_sign_off_clears_it(shop, scope):
    base = shop.sha() if scope == "branch" else None
    checkout = scenario.add_checkout(shop).sha()
    first, *others = outcome(gate(shop, base))[0]
    assert first == checkout
    shop.commit("Sign off the checkout", {FILE: (WITH_CHANGES / "bugrank-accepted").read_bytes()})
    document = gate(shop, base)
    assert (document["scope"], outcome(document)) == (scope, (others, ["sign-off"]))
    assert scenario.REASON in document["cleared"][0]["why"]


def test_a_files_sign_off_clears_nothing(release, shop):
    stored = (release / "bugrank-accepted").read_bytes()
    assert shop.git("rev-parse", "HEAD:src/parser.py").encode() in stored
    shop.commit("Sign off the parser", {FILE: stored})
    for base in ("v1.3.0", shop.git("rev-parse", "v1.3.0")):  # as a release, and as a branch
        document = gate(shop, base, percentile=1)
        assert document["cleared"] == [] and "src/parser.py" in files_to_read(document)


def test_accept_keeps_every_stored_line(release, shop):
    stored = (release / "bugrank-accepted").read_bytes()
    shop.commit("Sign off the parser", {FILE: stored})
    done = run("accept", "--change", "--base", "v1.3.0", "--reason", "Read twice", cwd=shop.path)
    assert done.returncode == 0, done.stderr
    lines = (shop.path / FILE).read_bytes().splitlines(keepends=True)
    (added,) = (line for line in lines if b"Read twice" in line)
    lines.remove(added)
    assert b"".join(lines) == stored.replace(b"\nversion 1\n", b"\nversion 2\n")


def read_saved(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def sync_from(stored, stage, server, shop, cache_dir):
    """Sync with that file in the cache. Gives the commits, and the issues that are saved afterwards."""
    folder = cache_dir / "issues"
    folder.mkdir()
    shutil.copyfile(stored, folder / scenario.saved_issues_name(server, stage))
    commits = run_json("commits", shop.path, "--issues", server.source, env=server.environment)["commits"]
    return commits, read_saved(folder / scenario.saved_issues_name(server, "whole"))["issues"]


def test_saved_issues_keep_every_field(release, shop, cache_dir):
    stored = release / "issues.whole.json.gz"
    old = read_saved(stored)
    assert all(old["issues"][0].values()), "the first issue sets every field"
    # The tracker has only a new issue, so the old ones can reach the rewritten file only by being read.
    with TrackerServer("github", tickets(1)) as server:
        commits, issues = sync_from(stored, "whole", server, shop, cache_dir)
    assert_holds(issues, [*old["issues"], {"key": "#1"}])
    assert f"since={datetime.fromtimestamp(old['since'], UTC):%Y-%m-%dT%H:%M:%SZ}" in unquote(server.requests[0][0])
    assert_holds(commits[1], {"subject": "Read more syntax, for #7", "issues": ["#7"], "fix": True})


def test_interrupted_sync_goes_on(release, shop, cache_dir):
    stored = release / "issues.part.json.gz"
    with TrackerServer("jira-dc", tickets(5)) as server:
        _, issues = sync_from(stored, "part", server, shop, cache_dir)
    assert server.served == [4, 5]
    assert_holds(issues, [*read_saved(stored)["issues"], {"key": "SHOP-4"}, {"key": "SHOP-5"}])


def test_fleet_resumes_without_scanning(release, tmp_path):
    # An empty folder, which no scan could rank.
    (tmp_path / "shop").mkdir()
    name = scenario.fleet_result_name(tmp_path / "shop")
    (tmp_path / "risk/results").mkdir(parents=True)
    shutil.copyfile(release / "fleet/results/shop.json", tmp_path / "risk/results" / name)

    done = scenario.run_fleet(tmp_path, "shop")
    assert done.returncode == 0, done.stderr
    combined = json.loads((release / "fleet/fleet.json").read_bytes().replace(b"shop.json", name.encode()))
    assert_holds(json.loads(done.stdout), combined)
