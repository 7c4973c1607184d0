"""Whatever a path, a name, a subject or an issue's title holds, it stays text."""

import csv
import io
import json
import re

import pytest
from markdown_it import MarkdownIt

from bugrank.cli.output import publish
from bugrank.common.settings import BASIC_FORMATS, REPORT_FORMATS
from bugrank.common.wording import one_line, valid_text
from bugrank.reports.formats import github, markdown
from support.cli import run
from support.reported import (
    GATE_REPORT,
    HOSTILE_PATHS,
    HOSTILE_SUBJECTS,
    HOSTILE_TITLE,
    SCAN_REPORT,
    rendered,
    report_for,
)

PATHS = [valid_text(path) for path in HOSTILE_PATHS]
DOCUMENTS = ["scan", "functions", "gate"]
MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])


def assert_inert(text, format):
    """For a terminal, for a CI runner that reads the log, and for a spreadsheet."""
    if format == "html":
        text = max(re.split(r"<script>.*?</script>", text, flags=re.S), key=len)
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", text)
    assert not re.search(r"^\s*::|##\[", text, re.M)
    if format == "csv":
        cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


@pytest.mark.parametrize("format", REPORT_FORMATS)
@pytest.mark.parametrize("name", DOCUMENTS)
def test_no_format_steers_its_reader(hostile_documents, name, format, capfd):
    document = hostile_documents[name]
    publish(report_for(document), document | {"warnings": HOSTILE_SUBJECTS}, format, None, quiet=False)
    out, err = capfd.readouterr()
    assert "forged" in out
    assert_inert(out, format)
    assert_inert(err, "table")


@pytest.mark.parametrize("format", REPORT_FORMATS)
def test_no_format_of_a_review_steers_its_reader(hostile_review, format):
    text = rendered(hostile_review | {"warnings": HOSTILE_SUBJECTS}, format)
    assert "forged" in text
    assert_inert(text, format)


@pytest.mark.parametrize("format", BASIC_FORMATS)
def test_the_commits_listing_steers_no_reader(hostile, format):
    done = run("commits", hostile[0], "--format", format)
    assert "HYPERLINK" in done.stdout
    assert_inert(done.stdout, format)
    if format == "json":
        commits = json.loads(done.stdout)["commits"]
        assert {commit["subject"] for commit in commits} == {"Start", *HOSTILE_SUBJECTS}
        assert {path for commit in commits for path in commit["files"]} >= set(PATHS)


def test_json_and_code_quality_keep_the_exact_paths(hostile_documents, capfd):
    publish(SCAN_REPORT, hostile_documents["scan"], "json", None, quiet=True)
    assert {row["path"] for row in json.loads(capfd.readouterr().out)["files"]} >= set(PATHS)
    publish(GATE_REPORT, hostile_documents["gate"], "codequality", None, quiet=True)
    assert {issue["location"]["path"] for issue in json.loads(capfd.readouterr().out)} >= set(PATHS)


def inline_tokens(text):
    return [child for token in MARKDOWN.parse(text) for child in token.children or ()]


@pytest.mark.parametrize("name", DOCUMENTS)
def test_markdown_holds_them_in_code_spans(hostile_documents, name):
    tokens = inline_tokens(rendered(hostile_documents[name] | {"warnings": HOSTILE_SUBJECTS + PATHS}, "markdown"))
    assert {token.type for token in tokens} <= {"text", "code_inline", "strong_open", "strong_close"}
    spans = {re.sub(r":[-\d]+$", "", token.content) for token in tokens if token.type == "code_inline"}
    assert spans >= set(map(one_line, PATHS))
    assert name != "scan" or f"X-1 {one_line(HOSTILE_TITLE)}" in spans
    # GitHub makes mentions, links, emoji and mathematics of these, even when they are escaped.
    assert not re.search(r"@|#\d|\$|:\w+:", " ".join(token.content for token in tokens if token.type == "text"))


def test_a_reviews_comment_holds_them_in_code_spans(hostile_review):
    comment = rendered(hostile_review, "markdown")
    tokens = inline_tokens(comment)
    assert {token.type for token in tokens} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert {token.content for token in tokens if token.type == "code_inline"} >= set(map(one_line, PATHS))
    assert not re.search(r"@|#\d|\$|:\w+:", " ".join(token.content for token in tokens if token.type == "text"))
    markup = [token.content.strip() for token in MARKDOWN.parse(comment) if token.type == "html_block"]
    folds = ["8 more places", "Track record in this repository"]
    assert markup == [part for fold in folds for part in (f"<details><summary>{fold}</summary>", "</details>")]


@pytest.mark.parametrize(
    "text", ["www.example.com", "a@example.com", "__init__.py", "`a``", "<b>", "~~a~~", "a\\", "&lt;b"]
)
def test_a_word_that_is_not_plain_becomes_code(text):
    assert [(token.type, token.content) for token in inline_tokens(markdown.prose(f"see ({text}), now"))] == [
        ("text", "see ("),
        ("code_inline", text),
        ("text", "), now"),
    ]


def test_an_annotation_is_one_command_whatever_the_path(hostile_documents):
    gate = hostile_documents["gate"]
    assert len(gate["blocking"]) > len(PATHS)
    for row in gate["blocking"]:
        (line,) = github.annotation_lines(GATE_REPORT.findings(gate | {"blocking": [row]}))
        command = re.fullmatch(r"::error file=([^:,]*),line=\d+,endLine=\d+,title=[^:,]*::(.*)", line)
        assert re.sub("%(..)", lambda found: chr(int(found[1], 16)), command[1]) == one_line(row["path"])
        assert not re.search("%(?!25)", command[2])
        assert_inert(line[2:], "table")
