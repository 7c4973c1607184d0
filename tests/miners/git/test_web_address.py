import pytest

from bugrank.miners.git.web_address import site_of_url
from bugrank.study.study import open_study
from support.git_server import PASSWORD, git_server
from support.repos import git


def site_of(path, **options):
    with open_study(path, **options) as study:
        return study.site()


@pytest.mark.parametrize(
    ("url", "forge", "address"),
    [
        ("https://github.com/team/shop.git", "github", "https://github.com/team/shop"),
        ("HTTP://www.GitHub.com/team/shop.git/", "github", "https://github.com/team/shop"),
        ("git@github.com:team/shop.js", "github", "https://github.com/team/shop.js"),
        ("git@github.com-work:team/shop.git", "github", "https://github.com/team/shop"),
        ("ssh://git@ssh.github.com:443/team/shop.git", "github", "https://github.com/team/shop"),
        ("git://github.example.com/team/shop", "github", "https://github.example.com/team/shop"),
        ("git@gitlab.com:a/b/shop.git", "gitlab", "https://gitlab.com/a/b/shop"),
        ("ssh://git@gitlab.example.com:2222/a/shop.git", "gitlab", "https://gitlab.example.com/a/shop"),
        ("git@ssh.gitlab.gnome.org:GNOME/shop.git", "gitlab", "https://gitlab.gnome.org/GNOME/shop"),
        ("http://gitlab.example.com:8080/a/shop.git", "gitlab", "http://gitlab.example.com:8080/a/shop"),
        ("https://ada@bitbucket.org/team/shop.git", "bitbucket", "https://bitbucket.org/team/shop"),
        (
            "https://bitbucket.example.com/git/scm/team/shop.git",
            "bitbucket-server",
            "https://bitbucket.example.com/git/projects/team/repos/shop",
        ),
        ("git@codeberg.org:team/shop.git", "gitea", "https://codeberg.org/team/shop"),
        ("https://gitea.example.com/team/shop", "gitea", "https://gitea.example.com/team/shop"),
        ("https://example.com/github.com/shop.git", None, ""),
        ("git@github-work:team/shop.git", None, ""),
        ("/srv/git/shop.git", None, ""),
        ("file:///srv/shop/.git", None, ""),
    ],
)
def test_addresses(url, forge, address):
    site = site_of_url(url)
    assert (site["forge"], site["address"]) == (forge, address)
    assert site["name"].rpartition("/")[2].startswith("shop")


@pytest.mark.parametrize("host", ["github.com", "example.com"])
@pytest.mark.parametrize(
    "url",
    [
        "https://ada:SECRET@{}/team/shop.git",
        "https://SECRET@{}/team/shop.git",
        "https://ada:SECRET/SECRET@{}/team/shop",
        "https://ada:12/SECRET@SECRET@{}/team/shop",
        "https://ada:SECRET#SECRET?@{}/team/shop",
        "https://{}/team/shop.git?private_token=SECRET#SECRET",
        "ada:SECRET@{}:team/shop",
    ],
)
def test_a_secret_is_dropped(url, host):
    assert site_of_url(url.format(host)) == site_of_url(f"https://{host}/team/shop")


@pytest.mark.parametrize(
    "url",
    [
        "javascript://github.com/team/shop",
        'https://github.com/team/shop"><script>',
        "https://github.com/team/shop) [a](b",
        "https://github.com/team/../../shop",
        "https://github.com/team/shop?token=SECRET@SECRET/SECRET",
        "ext::helper --token SECRET",
        "https://github.com/",
        "",
    ],
)
def test_what_is_no_plain_address_gives_nothing(url):
    assert site_of_url(url) is None


def test_the_name_of_a_repository_without_a_forge(repo, tmp_path):
    repo.edit("Start", "src/a.py")
    git(tmp_path, "clone", "-q", str(repo.path), "copy")
    assert site_of(repo.path)["name"] == site_of(tmp_path / "copy" / "src")["name"] == "repo"
    with git_server(tmp_path) as server:
        site = site_of(server.url("repo"))
    assert site["name"] == "repo" and PASSWORD not in str(site)


def test_the_config_names_the_forge_and_git_expands_a_short_address(repo):
    repo.commit("Start", {".bugrank.toml": 'forge = "gitea"\n'})
    repo.git("remote", "add", "origin", "work:shop")
    repo.git("config", "url.https://code.example.com/team/.insteadOf", "work:")
    site = site_of(repo.path, rev="HEAD")
    assert (site["forge"], site["address"]) == ("gitea", "https://code.example.com/team/shop")


def test_the_remote_that_has_the_commit_is_chosen(repo):
    for subject in ("Merged", "In the fork", "Only here"):
        repo.edit(subject, "a.py")
    for remote, owner, tip in (("origin", "ada", "HEAD~1"), ("upstream", "team", "HEAD~2")):
        repo.git("remote", "add", remote, f"git@github.com:{owner}/shop")
        repo.git("update-ref", f"refs/remotes/{remote}/main", tip)
    sites = [site_of(repo.path, rev=rev) for rev in ("HEAD~2", "HEAD~1", "HEAD")]
    assert [(site["name"], site["unpushed"]) for site in sites] == [
        ("team/shop", False),
        ("ada/shop", False),
        ("ada/shop", True),
    ]
