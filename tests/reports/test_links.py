"""Addresses on each forge, the git commands, and where a remote's address may and may not appear."""

import subprocess
from urllib.parse import unquote_to_bytes

import pytest
from markdown_it import MarkdownIt

from bugrank.common.wording import one_line, valid_text
from bugrank.documents.site import unlinked
from bugrank.miners.git.web_address import site_of_url
from bugrank.reports.formats import markdown
from bugrank.reports.links import Links
from support.cli import run
from support.reported import HOSTILE_PATHS
from support.repos import git

GITHUB = Links(site_of_url("git@github.com:team/shop"), "abc")


@pytest.mark.parametrize(
    ("host", "lines", "commit", "issue"),
    [
        ("github.com", "/blob/abc/a%20b.py#L3-L9", "/commit/def", "/issues/7"),
        ("gitlab.com", "/-/blob/abc/a%20b.py#L3-9", "/-/commit/def", "/-/issues/7"),
        ("bitbucket.org", "/src/abc/a%20b.py#lines-3:9", "/commits/def", None),
        ("codeberg.org", "/src/commit/abc/a%20b.py#L3-L9", "/commit/def", "/issues/7"),
        ("bitbucket.example.com", "/browse/a%20b.py?at=abc#3-9", "/commits/def", None),
    ],
)
def test_each_forge_has_its_own_addresses(host, lines, commit, issue):
    links = Links(site_of_url(f"git@{host}:team/shop.git"), "abc")
    assert links.file("a b.py", 3, 9) == links.home + lines
    assert links.commit("def") == links.home + commit
    assert links.issue("#7") == (issue and links.home + issue)


def test_a_subject_links_the_issues_that_it_cites():
    pieces = GITHUB.in_subject("X-1: fix a#2, &#3; and X-4 (#56)", {"X-1": "https://tracker.example/X-1"})
    assert pieces == [
        ("X-1", "https://tracker.example/X-1"),
        (": fix a#2, &#3; and X-4 (", None),
        ("#56", "https://github.com/team/shop/issues/56"),
        (")", None),
    ]


@pytest.mark.parametrize("url", ["javascript:alert(1)", "https://ada:secret@tracker.example/1", "//example.com", ""])
def test_only_a_web_address_without_a_password_is_taken_from_a_tracker(url):
    assert GITHUB.issue("X-1", url) is None


@pytest.mark.parametrize("path", HOSTILE_PATHS, ids=ascii)
def test_a_hostile_path_makes_one_link_to_its_own_file(path):
    table = markdown.table(["File"], [[markdown.file(GITHUB, valid_text(path))]])
    *_, cell = (token for token in MarkdownIt().enable("table").parse(table) if token.children)
    opening, text, _ = cell.children
    assert text.content == one_line(valid_text(path))
    address = opening.attrs["href"].removeprefix("https://github.com/team/shop/blob/abc/")
    assert unquote_to_bytes(address) == path.encode(errors="surrogateescape")
    assert not set(address) & set("#?()<> ")


def test_the_git_commands_run_as_a_report_shows_them(hostile):
    links = Links(unlinked(), git(hostile[0], "rev-parse", "HEAD"))
    for path in HOSTILE_PATHS:
        shown = valid_text(path)
        for command in (links.show_command(shown), links.show_command(shown, 1, 2)):
            done = subprocess.run(["bash", "-c", one_line(command)], cwd=hostile[0], capture_output=True, check=True)
            assert f"# {path!a}".encode() in done.stdout


def test_the_remote_reaches_pages_but_no_json_and_its_password_nothing(released, tmp_path, cache_dir):
    git(tmp_path, "clone", "-q", str(released), "clone")
    clone, summary = tmp_path / "clone", tmp_path / "summary"
    revision = git(clone, "rev-parse", "HEAD")
    assert f"git show {revision[:10]}:" in run("scan", clone, "--format", "markdown").stdout
    git(clone, "remote", "set-url", "origin", "https://ada:hunter2@gitlab.com/team/shop.git")
    on_github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    as_json = run("scan", clone, "--format", "json", env=on_github)
    assert as_json.stdout == run("scan", released, "--format", "json").stdout
    assert f"(https://gitlab.com/team/shop/-/blob/{revision}/src/parser.py#L5-18)" in summary.read_text()
    page = run("scan", clone, "--format", "html")
    assert f"<title>team/shop at {revision[:10]}" in page.stdout
    assert "hunter2" not in page.stdout + page.stderr + as_json.stderr + summary.read_text()
    assert not [path for path in cache_dir.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]
