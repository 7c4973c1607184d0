"""Which base a range gets, and that the config is read there."""

import json

import pytest

import bugrank
from bugrank.commands.gate import gate_document
from bugrank.common.errors import BugrankError
from bugrank.study.study import open_study
from support.cli import refusal, run
from support.gating import ENGINE, PARSER, add_module, files_to_read, gate, outcome, released, review
from support.repos import HOT, git, grow


def test_where_two_series_compete_it_says_which_it_took(repo):
    add_module(released(repo))
    repo.tag("deploy-2024.01.02")
    repo.edit("Write", "README.md")
    document = gate(repo)
    assert (document["base_name"], document["passed"]) == ("v1.0.0", False)
    assert "took v1.0.0 for the last release, though tags such as deploy-2024.01.02" in document["warnings"][0]
    assert "another series" not in str(gate(repo, tags=["v*"])["warnings"])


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
    risky = add_module(repo)
    document = gate(repo)
    assert (document["base_name"], document["base"]) == ("7.4.0", repo.sha(forks["7.4"]))
    assert (document["changed"], outcome(document)) == (1, ([risky], []))
    assert gate(repo, rev="7.2.1")["base_name"] == "7.2.0"


def test_a_pull_request_is_compared_from_where_it_forked(repo, tmp_path):
    released(repo).switch("topic")
    add_module(repo, ENGINE)
    repo.switch("main")
    add_module(repo, PARSER)
    git(tmp_path, "clone", "-q", "--branch", "topic", str(repo.path), "clone")
    for base in ("origin/main", "main", None):
        assert files_to_read(gate(tmp_path / "clone", base)) == [ENGINE]


def test_a_base_that_holds_the_revision_passes_with_a_warning(repo):
    document = gate(released(repo), "main")
    assert document["passed"] and "nothing has changed since main" in document["warnings"][0]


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


def test_a_url_brings_its_tags(repo):
    risky = add_module(released(repo))
    with open_study(repo.path.as_uri(), "gate") as study:
        assert outcome(gate_document(study)) == ([risky], [])


def test_the_config_and_attributes_of_the_base_hold(repo):
    config = 'horizon = 90\nexclude = ["src/engine.py"]\n[scan]\ntop = 1\n[gate]\ntop = 7\nadvisory = true\n'
    released(repo, {".bugrank.toml": config, ".gitattributes": "src/net/* linguist-generated\n"})
    for path in HOT:
        add_module(repo, path)
    repo.commit("Drop the config", {".bugrank.toml": None, ".gitattributes": None})
    document = gate(repo)
    assert (document["horizon_days"], document["k"], document["advisory"]) == (90, 7, True)
    assert (document["changed"], files_to_read(document)) == (1, [PARSER])
    reviewed = review(repo)
    assert (reviewed["horizon_days"], {place["path"] for place in reviewed["places"]}) == (90, {PARSER})
    by_flags = gate(repo, top=9, advisory=False)
    assert (by_flags["k"], by_flags["advisory"]) == (9, False)


MISTAKES = ["[gate]\ntpo = 3\n", "[gate]\ntop = many\n", '[gate]\ntop = "3"\n', '[gate]\nformat = "jsno"\n']


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_mistake_at_the_base_does_not_stop_the_change_that_mends_it(repo, mistake, branch):
    released(repo, {".bugrank.toml": f"horizon = 90\n{mistake}"}).switch(branch)
    risky = add_module(repo)
    with pytest.raises(BugrankError, match=r"\.bugrank\.toml"):
        gate(repo, rev=branch)
    repo.commit("Mend the config, and exempt", {".bugrank.toml": 'horizon = 90\nexclude = ["src/*"]\n'})
    document = gate(repo, rev=branch)
    assert (outcome(document), document["horizon_days"]) == (([risky if branch == "main" else repo.sha()], []), 90)
    assert "has a mistake, so only the rest of it was used" in document["warnings"][0]
    assert review(repo, rev=branch)["changes"][0]["blocks"]
    assert run("gate", repo.path, "--rev", branch, "--advisory").returncode == 0


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_new_mistake_in_the_config_gets_a_verdict_and_a_warning(repo, mistake):
    add_module(released(repo), files={".bugrank.toml": mistake})
    done = run("gate", repo.path, "--format=markdown")
    assert done.returncode == 1 and "the config is not valid now" in done.stderr
    assert not bugrank.gate(repo.path).passed


def test_a_choice_is_read_in_any_case(repo):
    add_module(released(repo, {".bugrank.toml": '[gate]\npolicy = "Notes"\nformat = "JSON"\n'}))
    assert json.loads(run("gate", repo.path).stdout)["policy"] == "notes"
    assert run("gate", repo.path, "--policy=Changes").returncode == 1
    assert bugrank.gate(repo.path, policy="CHANGES").document["policy"] == "changes"


def test_a_branch_is_judged_by_its_targets_config_as_its_merge_would_be(repo):
    released(repo).switch("topic")
    add_module(repo)
    repo.switch("main")
    repo.commit("Configure", {".bugrank.toml": "horizon = 90\n"})
    document = gate(repo, rev="topic")
    assert document["horizon_days"] == 90 and "config" not in str(document["warnings"])


def test_a_url_that_cannot_be_reached_gets_no_verdict_on_an_earlier_clone(repo):
    url = released(repo).path.as_uri()
    assert run("gate", url, "--base=HEAD^", "--advisory").returncode == 0
    repo.path.rename(repo.path.with_name("moved"))
    for command in ("gate", "review"):
        assert "newest commits cannot be judged" in refusal(command, url, "--base=HEAD^")


@pytest.mark.parametrize(
    ("config", "warns"),
    [
        ('[files]\nformat = "json"\n', False),
        ('[gate]\nformat = "json"\n[review]\nbudget = 50\n[scan]\ntop = 3\n', False),
        ("[gate]\ntop = 3\n", True),
        ("horizon = 90\n", True),
    ],
)
def test_only_a_key_that_has_a_say_in_the_verdict_warns_that_the_config_changed(repo, config, warns):
    released(repo).commit("Configure", {".bugrank.toml": config})
    for document in (gate(repo), review(repo)):
        assert any("the config has changed since v1.0.0" in warning for warning in document["warnings"]) == warns
