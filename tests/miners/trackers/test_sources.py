"""Addresses and tokens are only worked out here; nothing connects."""

import subprocess
import sys

import pytest

from bugrank.common.errors import BugrankError
from bugrank.miners.trackers import is_live
from bugrank.miners.trackers.credentials import credentials_for
from bugrank.miners.trackers.sources import Tracker, parse_source

GITHUB = Tracker("github", "https://api.github.com", "acme/shop")
ENTERPRISE = Tracker("github", "https://git.example.com/api/v3", "acme/shop")
GITLAB = Tracker("gitlab", "https://gitlab.com/api/v4", "acme/web/shop")
JIRA = Tracker("jira", "https://bugs.example.com/jira", "SHOP")


@pytest.mark.parametrize(
    ("source", "variables", "tracker"),
    [
        ("github:acme/shop", {}, GITHUB),
        ("GitHub:github.com/acme/shop.git", {}, GITHUB),
        ("https://github.com/acme/shop/issues?q=is:open", {}, GITHUB),
        ("https://api.github.com/repos/acme/shop/issues", {}, GITHUB),
        ("github:acme/shop", {"GITHUB_API_URL": "https://api.github.com"}, GITHUB),
        ("github:https://git.example.com/acme/shop/", {}, ENTERPRISE),
        ("https://git.example.com/api/v3/repos/acme/shop", {}, ENTERPRISE),
        ("github:acme/shop", {"GH_HOST": "git.example.com"}, ENTERPRISE),
        ("github:acme/shop", {"GITHUB_API_URL": "https://git.example.com/api/v3/"}, ENTERPRISE),
        ("https://git.example.com/acme/shop", {"GH_HOST": "git.example.com"}, ENTERPRISE),
        ("gitlab:acme/web/shop", {}, GITLAB),
        ("https://gitlab.com/acme/web/shop/-/issues", {}, GITLAB),
        ("https://gitlab.com/api/v4/projects/acme%2Fweb%2Fshop/issues", {}, GITLAB),
        (
            "gitlab:a/b",
            {"GITLAB_URL": "https://example.com/lab"},
            Tracker("gitlab", "https://example.com/lab/api/v4", "a/b"),
        ),
        ("jira:https://bugs.example.com/jira/SHOP", {}, JIRA),
        ("https://bugs.example.com/jira/browse/SHOP-12", {}, JIRA),
        ("https://bugs.example.com/jira/projects/SHOP/issues", {}, JIRA),
        ("jira:shop", {"JIRA_URL": "https://bugs.example.com/jira/"}, JIRA),
        (
            "https://acme.atlassian.net/jira/software/c/projects/SHOP/boards/1",
            {},
            Tracker("jira", "https://acme.atlassian.net", "SHOP"),
        ),
    ],
)
def test_sources(source, variables, tracker, set_variables):
    set_variables(variables)
    assert is_live(source)
    assert parse_source(source) == tracker


@pytest.mark.parametrize("source", ["issues.csv", "github/issues.json", r"C:\jira.csv", "./github:a/b"])
def test_files_are_not_live(source):
    assert not is_live(source)


@pytest.mark.parametrize(
    "source",
    [
        "github:",
        "github:acme",
        "github:acme/..",
        "jira:SHOP",
        "jira:https://example.com",
        'jira:https://example.com/A" OR 1=1',
        "gitlab:https://example.com:port/a/b",
        "https://[example/a/b",
        "ftp://example.com/a/b",
        "https://example.com/a/b?token=hunter2",
        "https://me:hunter2@github.com/a/b",
    ],
)
def test_a_bad_source_gets_one_message_without_its_secret(source):
    with pytest.raises(BugrankError, match=r"github:OWNER/REPO|GITHUB_TOKEN") as error:
        parse_source(source)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("source", "variables", "token"),
    [
        ("github:a/b", {"GITHUB_TOKEN": " t\n"}, "t"),
        ("github:a/b", {"GH_ENTERPRISE_TOKEN": "e"}, ""),
        ("https://github.com/a/b", {"GITHUB_TOKEN": "t", "GITHUB_API_URL": "https://example.com/api/v3"}, ""),
        ("github:https://example.com/a/b", {"GITHUB_TOKEN": "t"}, ""),
        ("github:https://github.com.example.com/a/b", {"GITHUB_TOKEN": "t"}, ""),
        ("github:https://example.com/a/b", {"GH_TOKEN": "t", "GH_ENTERPRISE_TOKEN": "e"}, ""),
        ("github:https://example.com/a/b", {"GH_ENTERPRISE_TOKEN": "e", "GH_HOST": "github.com"}, ""),
        (
            "github:https://example.com/a/b",
            {"GH_TOKEN": "t", "GH_ENTERPRISE_TOKEN": "e", "GH_HOST": "example.com"},
            "e",
        ),
        ("github:https://example.com/a/b", {"GH_TOKEN": "t", "GH_HOST": "example.com"}, "t"),
        ("github:https://example.com:8443/a/b", {"GH_TOKEN": "t", "GH_HOST": "example.com"}, ""),
        ("github:https://example.org/a/b", {"GH_ENTERPRISE_TOKEN": "e", "GH_HOST": "example.com"}, ""),
        ("github:http://example.com/a/b", {"GH_TOKEN": "t", "GH_HOST": "example.com"}, ""),
        ("gitlab:a/b", {"GITLAB_TOKEN": "t", "GITHUB_TOKEN": "g"}, "t"),
        ("https://gitlab.com/a/b", {"GITLAB_TOKEN": "t", "CI_SERVER_URL": "https://example.com"}, ""),
        ("gitlab:a/b", {"GITLAB_TOKEN": "t", "CI_SERVER_URL": "https://example.com"}, "t"),
        ("jira:https://example.com/A", {"JIRA_API_TOKEN": "t"}, ""),
        ("jira:https://example.com/A", {"JIRA_API_TOKEN": "t", "JIRA_URL": "example.com"}, "t"),
        ("jira:https://example.org/A", {"JIRA_API_TOKEN": "t", "JIRA_URL": "https://example.com"}, ""),
        ("jira:http://example.com/A", {"JIRA_API_TOKEN": "t"}, ""),
        ("jira:http://example.com/A", {"JIRA_API_TOKEN": "t", "JIRA_URL": "http://example.com"}, "t"),
    ],
)
def test_which_server_gets_which_token(source, variables, token, set_variables):
    set_variables(variables)
    assert credentials_for(parse_source(source)).token == token


def test_a_malformed_token_is_not_shown(set_variables):
    set_variables({"GITHUB_TOKEN": "hunter2\nmore"})
    with pytest.raises(BugrankError, match="GITHUB_TOKEN holds a line break") as error:
        credentials_for(GITHUB)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("address", ["[", "https://me:hunter2@example.com"])
def test_a_malformed_server_variable_is_named(address, set_variables):
    set_variables({"GH_HOST": address})
    with pytest.raises(BugrankError, match=r"^GH_HOST is not the address"):
        parse_source("github:a/b")


def test_importing_is_light():
    code = "import sys, bugrank.miners.trackers; print({'httpx', 'pandas', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
