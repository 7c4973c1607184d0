import pytest

from bugrank.commands.gate_policies import gate_document
from bugrank.common.errors import BugrankError
from bugrank.miners.git.repository import Repository
from bugrank.miners.releases.series import parse_version
from bugrank.miners.releases.tags import Releases
from bugrank.study.study import open_study
from support.gating import ENGINE, PARSER, blocked, gate, released
from support.repos import git, grow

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


def test_where_two_series_compete_it_says_which_it_took(repo):
    released(repo).edit("Tune", ENGINE)
    repo.tag("deploy-2024.01.02")
    repo.edit("Write", "README.md")
    document = gate(repo)
    assert (document["base_name"], document["passed"]) == ("v1.0.0", False)
    assert "took v1.0.0 for the last release, though tags such as deploy-2024.01.02" in document["warnings"][0]
    assert "another series" not in str(gate(repo, tags=["v*"])["warnings"])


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


def test_a_folder_takes_the_releases_named_after_it(repo):
    for tag in ("tokio-util-0.7.0", "tokio-1.40.0", "latest"):
        repo.edit("Work", "tokio-util/lib.rs")
        repo.tag(tag)
    assert gate(repo, folder="tokio-util")["base_name"] == "tokio-util-0.7.0"


def test_tags_on_the_revision_or_after_it_are_not_the_base(repo):
    released(repo).edit("Tune", ENGINE)
    repo.git("tag", "-am", "Release", "v1.1.0")
    repo.edit("Tune", PARSER)
    repo.tag("v1.2.0")
    assert [gate(repo, rev=rev)["base_name"] for rev in ("v1.1.0", None)] == ["v1.0.0", "v1.1.0"]


def test_releases_tagged_on_branches(repo):
    grow(repo, 150)
    forks = {}
    for version in ("7.2", "7.4"):
        forks[version] = repo.edit("Work", PARSER)
        repo.switch(version)
        repo.edit("Stamp", PARSER)
        repo.tag(f"{version}.0")
        repo.switch("main")
    repo.switch("7.2")
    repo.edit("Backport", PARSER)
    repo.tag("7.2.1")
    repo.switch("main")
    repo.edit("Tune", ENGINE)
    document = gate(repo)
    assert (document["base_name"], document["base"]) == ("7.4.0", repo.sha(forks["7.4"]))
    assert blocked(repo) == [ENGINE]
    assert gate(repo, rev="7.2.1")["base_name"] == "7.2.0"


def test_a_pull_request_is_compared_from_where_it_forked(repo, tmp_path):
    released(repo).switch("topic")
    repo.edit("Tune", ENGINE)
    repo.switch("main")
    repo.edit("Tune", PARSER)
    git(tmp_path, "clone", "-q", "--branch", "topic", str(repo.path), "clone")
    assert blocked(tmp_path / "clone", "origin/main") == blocked(tmp_path / "clone", "main") == [ENGINE]


def test_a_base_that_holds_the_revision_passes_with_a_warning(repo):
    document = gate(released(repo), "main")
    assert document["passed"] and "no change to check" in document["warnings"][0]


def test_a_glob_names_the_releases(repo):
    released(repo).commit("Configure", {".bugrank.toml": '[gate]\ntags = "prod-*"\n'})
    repo.tag("prod-a")
    repo.edit("Tune", ENGINE)
    repo.tag("v2.0.0")
    repo.edit("Tune", PARSER)
    assert gate(repo)["base_name"] == "prod-a"
    assert gate(repo, tags=["v1*"])["base_name"] == "v1.0.0"
    with pytest.raises(BugrankError, match=r"matches live-\*"):
        gate(repo, tags=["live-*"])


def test_a_new_glob_counts_at_once_where_nothing_else_is_a_release(repo):
    repo.edit("Work", "a.py")
    repo.tag("prod-a")
    repo.commit("Configure", {".bugrank.toml": '[gate]\ntags = "prod-*"\n'})
    assert gate(repo)["base_name"] == "prod-a"


def test_without_a_tag_it_asks_for_a_base(project):
    with pytest.raises(BugrankError, match=r"no release tag before the revision.*--base"):
        gate(project)


def test_unrelated_history_is_no_base(repo):
    released(repo).edit("Tune", ENGINE)
    repo.git("tag", "v9.0.0", repo.git("commit-tree", "-m", "Elsewhere", "HEAD^{tree}"))
    assert gate(repo)["base_name"] == "v1.0.0"
    with pytest.raises(BugrankError, match="shares no history"):
        gate(repo, "v9.0.0")


@pytest.mark.parametrize(("depth", "base"), [(1, None), (1, "HEAD"), (2, None), (2, "v1.0.0"), (2, "origin/old")])
def test_a_shallow_checkout_gets_the_line_to_add(repo, tmp_path, depth, base):
    grow(repo, 5).git("branch", "old")
    repo.edit("Work", ENGINE)
    repo.tag("v1.0.0")
    grow(repo, 5)
    git(tmp_path, "clone", "-q", "--no-tags", "--no-single-branch", f"--depth={depth}", repo.path.as_uri(), "clone")
    with pytest.raises(BugrankError, match=r"shallow.*`fetch-depth: 0`.*`GIT_DEPTH: 0`"):
        gate(tmp_path / "clone", base)


def test_a_partial_clone_blocks_what_it_cannot_compare_and_never_guesses_the_config(repo, tmp_path):
    released(repo, {"pyproject.toml": "version = 1\n"}).edit("Tune", ENGINE, "pyproject.toml")
    repo.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", repo.path.as_uri(), "first")
    document = gate(tmp_path / "first", top=100)
    assert [(row["path"], row["changed_lines"]) for row in document["blocking"]] == [(ENGINE, None)]
    assert "lacks pyproject.toml as of v1.0.0" in document["warnings"][0]
    repo.commit("Configure", {".bugrank.toml": "horizon = 90\n"})
    repo.tag("v1.1.0")
    repo.commit("Drop the config", {".bugrank.toml": None})
    git(tmp_path, "clone", "-q", "--filter=blob:none", repo.path.as_uri(), "second")
    with pytest.raises(BugrankError, match=r"lacks \.bugrank\.toml as of v1\.1\.0"):
        gate(tmp_path / "second")


def test_a_url_brings_its_tags(repo):
    released(repo).edit("Tune", ENGINE)
    with open_study(repo.path.as_uri(), "gate") as study:
        assert [row["path"] for row in gate_document(study)["blocking"]] == [ENGINE]
