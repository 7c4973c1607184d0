import pytest

from bugrank.miners.git.repository import Repository
from bugrank.miners.releases.series import parse_version
from bugrank.miners.releases.tags import Releases

RELEASES = {
    "v1.2.3": ("", (1, 2, 3)),
    "1.2": ("", (1, 2)),
    "v255": ("", (255,)),
    "curl-8_9_0": ("curl", (8, 9, 0)),
    "rel_2_0_1": ("", (2, 0, 1)),
    "release/2024.10": ("", (2024, 10)),
    "2024-10-02": ("", (2024, 10, 2)),
    "netty-4.1.100.Final": ("netty", (4, 1, 100)),
    "rel/commons-lang-3.14.0": ("commons-lang", (3, 14, 0)),
    "tokio-util-0.7.0": ("tokio-util", (0, 7, 0)),
    "@scope/log4js@2.1.0": ("scope-log4js", (2, 1, 0)),
    "go1.21.0": ("go", (1, 21, 0)),
    "v1.0.0+build.5": ("", (1, 0, 0)),
    "1.0.post1": ("", (1, 0)),
}
OTHERS = """v1.0.0-rc1 1.0rc1 v2.0.0-beta.1 rel_2_0_0b1 1.0a1 3.0.0-M1 v1.0-alpha 1.0.0.dev0 1.0.0-1 LANG_3_1_RC2
    netty-4.0.0.CR1 1.0-SNAPSHOT v1.0.0-rc.1.2 v2-beta.1.0 rc-8_18_0-1 nightly-2024.01.02 app-nightly-2024.01.02
    before-2.0 latest deploy-42 v ١.٢"""


@pytest.mark.parametrize("tag", RELEASES)
def test_release_tags(tag):
    assert parse_version(tag) == RELEASES[tag]


@pytest.mark.parametrize("tag", OTHERS.split())
def test_other_tags(tag):
    assert parse_version(tag) is None


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("v1.9.0 v1.10.0 v2.0.0-rc1 latest", "v1.10.0"),
        ("tokio-1.40.0 tokio-util-0.7.0", "tokio-1.40.0"),
        ("tokio-macros-2.0.0 tokio-1.40.0 tokio-macros-2.1.0 tokio-macros-2.2.0", "tokio-1.40.0"),
        ("v1.0.0 v1.1.0 sdk/v0.1.0", "v1.1.0"),
        ("v1.0.0 api/v3.0.0 v1.1.0 v1.2.0 api/v3.1.0", "v1.2.0"),
        ("LANG_3_1 LANG_3_2 LANG_3_3 rel/commons-lang-3.4", "rel/commons-lang-3.4"),
        ("1.0 1.1 v1.2", "v1.2"),
        *(
            (f"v1.6.0 v1.7.0 {other}", "v1.7.0")
            for other in (
                "deploy-2024.01.02",
                "staging/2024-01-02",
                "build-1.7.0.57",
                "build-1.8.0.1 build-1.8.0.2 build-1.8.0.3",
                "eu-west-2024.01.02 eu-west-2024.01.03 eu-west-2024.01.04",
                "2024.01.02 2024.01.03 2024.01.04",
                "release-2024-01-02",
                "image-1.7.0.57",
                "helm-chart-1.8.0",
                "v1",
                "v1.7",
            )
        ),
        ("shop-1.0 prod-1.0.1 prod-1.0.2", "shop-1.0"),
        ("shop-1.0 shop-1.1 v2.0", "v2.0"),
        ("v1.0 v1.1 shop-1.2 shop-1.3 shop-1.4", "shop-1.4"),
        ("v1.6.0 v1.7.0 v2024.1.0", "v2024.1.0"),
        ("deploy-2024.01.02 deploy-2024.01.03", "deploy-2024.01.03"),
    ],
)
def test_the_last_release_is_the_main_packages(repo, tags, expected):
    for tag in tags.split():
        repo.edit("Work", "a.py")
        repo.tag(tag)
    repo.edit("Work", "a.py")
    assert Releases(Repository(repo.path), repo.sha()).before(repo.sha()).name == expected


def test_a_series_that_ended_long_ago_gives_way_and_stays_in_the_past(repo):
    tags = ["v0.1", "v0.2", "2020.04", "2020.07", "2020.10"]
    for tag in tags:
        repo.edit("Work", "a.py", days=90)
        repo.tag(tag)
    repo.edit("Work", "a.py")
    releases = Releases(Repository(repo.path), repo.sha())
    assert [release.name for release in releases.until(repo.sha())] == tags
    assert (releases.before(repo.sha()).name, releases.rival_before(repo.sha())) == ("2020.10", None)


@pytest.mark.parametrize(
    ("folder", "tag"),
    [
        ("packages/vue-query", "@tanstack/vue-query@5.1.0"),
        ("packages/vue-query/src", "@tanstack/vue-query@5.1.0"),
        ("packages/core", "@acme/engine@2.0.0"),
        ("sdk/go", "sdk/go/v0.3.0"),
    ],
)
def test_a_package_takes_its_own_tags(repo, folder, tag):
    repo.commit("Start", {f"{folder}/a.py": "", "packages/core/package.json": '{\n  "name": "@acme/engine"\n}'})
    for name in ("v1.0.0", tag, "@tanstack/react-query@5.1.0", "@tanstack/vue-query-devtools@5.2.0", "v1.1.0"):
        repo.tag(name)
        repo.edit("Work", "a.py")
    assert Releases(Repository(repo.path / folder), repo.sha()).before(repo.sha()).name == tag
