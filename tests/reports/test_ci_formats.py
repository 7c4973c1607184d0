"""Markdown, SARIF, Code Quality, and what GitHub Actions is told."""

import json

import pytest
from markdown_it import MarkdownIt

from bugrank.reports.formats import github, sarif
from support import reported
from support.cli import run
from support.reported import rendered, report_for, valid_run

ON_GITHUB = {"GITHUB_ACTIONS": "true"}


def places(sarif_run):
    found = [result["locations"][0]["physicalLocation"] for result in sarif_run["results"]]
    return {place["artifactLocation"]["uri"]: tuple(place["region"].values()) for place in found}


def test_sarif_points_at_the_riskiest_function_or_else_the_first_line(scan):
    found = places(valid_run(scan))
    assert list(found) == [row["path"] for row in scan["files"]]
    assert found["src/parser.py"] == (5, 18)
    assert found["src/util/module_8.py"] == (1, 1)


def test_the_gates_sarif_points_at_a_changed_line(gate, scan):
    log = valid_run(gate)
    assert places(log)["src/parser.py"] == (7, 18)
    assert {result["level"] for result in log["results"]} == {"error"}
    assert {result["level"] for result in valid_run(gate | {"advisory": True})["results"]} == {"warning"}
    assert log["automationDetails"] != valid_run(scan)["automationDetails"]
    assert valid_run(gate | {"blocking": []})["results"] == []


def test_sarif_of_hostile_paths_is_valid_and_encodes_their_bytes(hostile_documents):
    for document in hostile_documents.values():
        uris = places(valid_run(document))
        assert "caf%E9%20%E2%80%AE%C3%A9.py" in uris
        assert "%3A%3Aerror%3A%3Aforged.py" in uris
    messages = [result["message"]["text"] for result in valid_run(hostile_documents["gate"])["results"]]
    assert any(r"\[link\](x)" in message and "{{0}}" in message for message in messages)


def test_sarif_keeps_to_githubs_limit_and_says_so(scan, monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 3)
    log = valid_run(scan)
    assert len(log["results"]) == 3
    assert "first 3 of 5" in log["invocations"][0]["toolExecutionNotifications"][-1]["message"]["text"]


@pytest.mark.parametrize(
    ("level", "name", "lines"), [("class", "Parser", (1, 18)), ("function", "Parser.parse", (5, 18))]
)
def test_every_format_serves_classes_and_functions(released, level, name, lines):
    document = reported.overview(released, top=1, level=level)
    assert places(valid_run(document)) == {"src/parser.py": lines}
    (issue,) = json.loads(rendered(document, "codequality"))
    assert issue["description"].startswith(f"{name}: ")
    assert tuple(issue["location"]["lines"].values()) == lines
    assert f"`{name}` in `src/parser.py`, lines {lines[0]}-{lines[1]}" in rendered(document, "markdown")
    assert github.annotation_lines(report_for(document).findings(document))[0].startswith(
        f"::notice file=src/parser.py,line={lines[0]},"
    )


def test_fingerprints_are_unique_and_outlast_rank_chance_and_lines(hostile_documents):
    def fingerprints(document):
        issues = json.loads(rendered(document, "codequality"))
        in_sarif = [result["partialFingerprints"]["bugrank/v1"] for result in valid_run(document)["results"]]
        assert in_sarif == [issue["fingerprint"] for issue in issues]
        return in_sarif

    document = hostile_documents["functions"]
    later = [row | {"rank": 9, "probability": 0.01, "line": 90, "end_line": 99} for row in document["functions"]]
    assert fingerprints(document) == fingerprints(document | {"functions": later})
    assert len(set(fingerprints(document))) == len(later)


def test_the_gates_sarif_tells_apart_the_landings_of_one_file(hostile_documents):
    gate = hostile_documents["gate"]
    results = valid_run(gate | {"blocking": [row | {"path": "parser.py"} for row in gate["blocking"]]})["results"]
    assert len({result["partialFingerprints"]["bugrank/v1"] for result in results}) == len(results) > 1


def test_code_quality_has_what_gitlab_requires(gate):
    issue = next(i for i in json.loads(rendered(gate, "codequality")) if i["location"]["path"] == "src/parser.py")
    assert (issue["check_name"], issue["severity"]) == ("bugrank/gate-change", "blocker")
    assert issue["location"]["lines"]["begin"] == 7
    assert f"bugrank accept --change --base v1.0 --only {gate['revision'][:12]}" in issue["description"]


def test_markdown_has_the_check_and_a_row_for_each_file(scan):
    page = MarkdownIt().enable("table").render(rendered(scan | {"warnings": ["run `git fetch`."]}, "markdown"))
    assert page.count("<tr>") == 1 + 5
    assert f"{scan['check']['hits']} of the top 5" in page
    assert "<code>Parser.parse</code>, lines 5-18" in page
    assert "run <code>git fetch</code>." in page


def test_the_gates_markdown_says_what_to_do(gate):
    text = rendered(gate, "markdown")
    assert "**`Parser.parse`** in `src/parser.py:7-18`" in text
    assert f"`bugrank accept --change --base v1.0 --only {gate['revision'][:12]} --reason " in text
    assert "`fix: crash in the parser 7`" in text.partition("### Cleared")[2]
    assert rendered(gate | {"blocking": [], "passed": True}, "markdown").startswith("## bugrank gate: passed")


def test_on_github_stdout_stays_data_and_the_summary_grows(released, tmp_path):
    summary = tmp_path / "summary.md"
    summary.write_text("An earlier command")
    done = run("scan", released, "--all", "--format", "json", env=ON_GITHUB | {"GITHUB_STEP_SUMMARY": str(summary)})
    assert len(json.loads(done.stdout)["files"]) == 30
    assert sum(line.startswith("::notice file=src/") for line in done.stderr.splitlines()) == 10
    assert summary.read_text().startswith("An earlier command\n## bugrank")


def test_neither_quiet_nor_a_lost_summary_changes_the_verdict(released, tmp_path):
    environment = ON_GITHUB | {"GITHUB_STEP_SUMMARY": str(tmp_path / "gone" / "summary.md")}
    done = run("gate", released, "--quiet", "--format", "sarif", env=environment)
    assert done.returncode == 1
    assert json.loads(done.stdout)["runs"][0]["results"]
    assert "::error file=src/parser.py,line=7,endLine=18," in done.stderr
    assert "cannot write the job summary" in done.stderr


def test_elsewhere_github_is_told_nothing(released, tmp_path):
    summary = tmp_path / "summary.md"
    done = run("gate", released, "--format", "html", env={"GITHUB_STEP_SUMMARY": str(summary)})
    assert (done.returncode, done.stdout[:15]) == (1, "<!doctype html>")
    assert "::error" not in done.stderr
    assert not summary.exists()


@pytest.mark.parametrize("used", [0, 1000, 2**20 - 100, 2**20 - 5])
def test_a_summary_never_passes_githubs_limit(scan, used):
    added = github.summary(rendered(scan | {"files": scan["files"] * 1500}, "markdown"), used)
    assert used + len(added) <= 2**20
    assert added.decode().endswith("1 MiB._\n") or used == 2**20 - 5
