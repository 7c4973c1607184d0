"""CODEOWNERS is read by the rules of the repository's forge."""

import pytest

from bugrank.miners.git.codeowners import owners_of
from bugrank.miners.git.repository import Repository

PATHS = ["src/a.go", "lib/src/b.go", "lib/src/deep/c.js"]
A, B, C = PATHS


def owners(repo, files, remote=None):
    repo.commit("Name owners", files)
    if remote:
        repo.git("remote", "add", "origin", f"git@{remote}:team/shop.git")
    return owners_of(Repository(repo.path), repo.sha(), PATHS)


@pytest.mark.parametrize(
    ("place", "text", "expected"),
    [
        (".github", "* @all\nsrc/a.go @a # why\n*.js\n", {"@all": [B], "@a": [A]}),
        (".github", "src/b.go @top\nsrc/* @flat\nlib/src/* @lib\n", {"@flat": [A], "@lib": [B]}),
        (".github", "*.go @go\n!src/a.go @not\n*.[gj]* @range\n", {"@go": [A, B]}),
        (".gitlab", "src/b.go @any\n/deep/ @top\n", {"@any": [B]}),
        (".gitlab", "src/* @flat\n", {"@flat": [A, B]}),
        (".gitlab", "* @all\n!*.go\n/src/ @again\n[Go] @go\n*.go\n", {"@all": [C], "@go": [A, B]}),
        (
            ".gitlab",
            "[Code]\n*.go @old\n[Other]\n/src/ @other\n^[CODE][2]\n*.go @new\n",
            {"@new": [A, B], "@other": [A]},
        ),
        (".gitea", ".*\\\\.go @go\nsrc/.* @src @go # why\n", {"@go": [A, B], "@src": [A]}),
        (".forgejo", "!lib/.* @rest\nsrc @nothing\n( @broken\n(((a{99}){99}){99}){99} @costly\n", {"@rest": [A]}),
        (".bitbucket", "*.js a@example.com\n", {"a@example.com": [C]}),
    ],
)
def test_each_forges_rules(repo, place, text, expected):
    assert owners(repo, {f"{place}/CODEOWNERS": text}) == expected


@pytest.mark.parametrize(
    ("remote", "files", "expected"),
    [
        (None, {}, {}),
        ("github.com", {".gitlab-ci.yml": ""}, {}),
        ("gitlab.example.com", {".github/CODEOWNERS": "* @mirror\n"}, {"@b": [B]}),
        (None, {".gitlab-ci.yml": ""}, {"@b": [B]}),
        ("git.example.com", {".bugrank.toml": 'forge = "gitlab"\n'}, {"@b": [B]}),
        ("codeberg.org", {}, {"@js": [C]}),
    ],
)
def test_the_remote_or_the_files_tell_whose_rules_a_file_at_the_root_follows(repo, remote, files, expected):
    assert owners(repo, {"CODEOWNERS": "src/b.go @b\n.*js @js\n"} | files, remote) == expected
