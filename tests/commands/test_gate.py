"""What `bugrank gate` says, and how it exits."""

import json

import pytest

import bugrank
from bugrank.common.errors import BugrankError
from bugrank.common.settings import REPORT_FORMATS
from bugrank.gating.signoffs import FILE
from support.cli import refusal, run
from support.gating import CART, ENGINE, PARSER, START, STEPS, add_module, commit_all, gate, module, released
from support.repos import HOT


@pytest.fixture
def shop(repo):
    return released(repo)


def test_a_risky_change_blocks_and_its_row_says_what_to_do(shop):
    first_line, sha = shop.files[PARSER].count("\n") + 1, add_module(shop, PARSER)
    document = gate(shop)
    (row,) = document["blocking"]
    assert (document["passed"], document["base_name"], document["k"], document["changed"]) == (False, "v1.0.0", 5, 1)
    assert (document["policy"], document["base"]) == ("changes", shop.git("rev-parse", "v1.0.0"))
    assert (row["sha"], row["path"]) == (sha, PARSER) and first_line <= row["line"] <= row["end_line"]
    assert "no sign-off" in row["reasons"][0] and "sign it off" in row["todo"]
    assert row["review_command"] == f"bugrank review --base v1.0.0 --only {sha[:12]}"


def test_exit_codes_and_formats(shop, tmp_path):
    sha = add_module(shop, PARSER)
    table = run("gate", shop.path)
    assert table.returncode == 1
    assert table.stdout.startswith("Gate failed: 1 change needs a sign-off.")
    assert f"read first: {PARSER}:" in table.stdout
    assert f"bugrank accept --change --base v1.0.0 --only {sha[:12]} --reason" in table.stdout
    for format in ("csv", "sarif", "html"):
        done = run("gate", shop.path, "--quiet", "--format", format, "--output", tmp_path / format)
        assert (done.returncode, done.stdout) == (1, ""), done.stderr
        assert "parser.py" in (tmp_path / format).read_text()
    advisory = run("gate", shop.path, "--advisory", "--format", "json")
    assert (advisory.returncode, json.loads(advisory.stdout)["passed"]) == (0, False)
    assert "no commit named 'nowhere'" in refusal("gate", shop.path, "--base", "nowhere")
    assert run("accept", "--change", "--reason", "Read twice", cwd=shop.path / "src").returncode == 0
    commit_all(shop)
    passed = run("gate", shop.path)
    assert passed.returncode == 0 and "signed off: Read twice" in passed.stdout


def test_every_format_names_the_place_and_the_exit_code_is_the_verdict(shop):
    shop.commit("Add <b>steps</b>", {STEPS: module("step")})
    result = bugrank.gate(shop.path)
    assert not result and list(result.blocking["sha"]) == [shop.sha()] and "sha" in result.cleared
    for format in REPORT_FORMATS:
        assert STEPS.rpartition("/")[2] in result.render(format) and "--change" in result.render(format)
    assert "<b>steps<" not in result.render("html") + result._repr_html_()
    done = run("gate", shop.path, "--policy=changes", "--format=json")
    assert (done.returncode, json.loads(done.stdout)) == (1, result.document)
    assert run("gate", shop.path, "--format=sarif", "--advisory").returncode == 0


def test_a_folder_has_its_own_alerts(shop):
    for path in HOT:
        add_module(shop, path)
    (log,) = json.loads(run("gate", shop.path / "src/net", "--format", "sarif").stdout)["runs"]
    assert log["automationDetails"]["id"] == "bugrank/gate-change/src/net/"
    (result,) = log["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/net/socket.py"
    assert list(result["partialFingerprints"]) == ["bugrank/v1"]


@pytest.mark.parametrize("base", ["HEAD~", None])
def test_what_was_not_judged_is_said(shop, base):
    shop.commit("Work", {CART: b"\0binary" + START.encode()})
    (shop.path / ENGINE).write_text("edited = 1\n")
    result = bugrank.gate(shop.path, base=base)
    assert result.document["unread"] == [CART] and any(CART in warning for warning in result.warnings)
    assert "1 changed file could not be judged. Uncommitted work was not" in " ".join(result.render().split())


@pytest.mark.parametrize("state", ["staged", "edited", "untracked", "deleted", "touched"])
def test_a_pass_says_what_it_did_not_judge(repo, state):
    repo.edit("Start", ENGINE)
    repo.tag("v1.0")
    repo.edit("Write", "README.md")
    file = repo.path / ("src/new.py" if state == "untracked" else ENGINE)
    file.write_text(repo.files[ENGINE] + ("" if state == "touched" else "x = 1\n"))
    if state == "staged":
        repo.git("add", "-A")
    if state == "deleted":
        file.unlink()
    document, is_dirty = gate(repo), state != "touched"
    assert (document["passed"], document["uncommitted"]) == (True, is_dirty)
    assert "no product code has changed since v1.0" in str(document["warnings"])
    assert ("uncommitted work on src/" in str(document["warnings"])) == is_dirty
    assert gate(repo, rev="HEAD")["uncommitted"] == 0


def test_wrong_usage(shop):
    shop.edit("Work", CART)
    with pytest.raises(BugrankError, match="belongs to --policy changes"):
        bugrank.gate(shop.path, policy="notes", percentile=80)
    with pytest.raises(BugrankError, match='one of "changes", "notes"'):
        bugrank.gate(shop.path, policy="files")
    with pytest.raises(BugrankError, match="from 1 to 100"):
        bugrank.gate(shop.path, percentile=0.9)
    assert "--coverage FILE" in refusal("gate", shop.path, "--min-coverage", 0.5)
    assert "nothing to sign off" in refusal("accept", "--change", "--base=HEAD", "--reason=Read", cwd=shop.path)
    for arguments in (["--change", CART], [CART], []):
        assert run("accept", *arguments, "--reason=Read", cwd=shop.path).returncode == 2
    assert not (shop.path / FILE).exists()
