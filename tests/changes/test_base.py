"""Which base a range gets, and that the config is read there."""

import pytest

from bugrank.commands.gate import gate_document
from bugrank.common.errors import BugrankError
from bugrank.study.study import open_study
from support.cli import run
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


def partial_clone(repo, folder):
    repo.git("config", "uploadpack.allowFilter", "true")
    git(folder.parent, "clone", "-q", "--filter=blob:none", repo.path.as_uri(), folder)
    return folder


def test_a_partial_clone_does_not_pass_what_it_cannot_compare(repo, tmp_path):
    add_module(released(repo), ENGINE)
    done = run("gate", partial_clone(repo, tmp_path / "clone"))
    assert done.returncode == 2 and f"lacks a version of {ENGINE}" in done.stderr


def test_a_partial_clone_never_guesses_the_config(repo, tmp_path):
    released(repo, {"pyproject.toml": "version = 1\n"}).edit("Tune", "src/new.py", "pyproject.toml")
    document = gate(partial_clone(repo, tmp_path / "first"))
    assert any("lacks pyproject.toml as of v1.0.0" in warning for warning in document["warnings"])
    repo.commit("Configure", {".bugrank.toml": "horizon = 90\n"})
    repo.tag("v1.1.0")
    repo.commit("Drop the config", {".bugrank.toml": None})
    with pytest.raises(BugrankError, match=r"lacks \.bugrank\.toml as of v1\.1\.0"):
        gate(partial_clone(repo, tmp_path / "second"))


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


def test_an_invalid_config_at_the_base_is_named_and_a_later_base_gets_past_it(repo):
    released(repo, {".bugrank.toml": "[gate]\ntopp = 3\n"})
    repo.commit("Mend", {".bugrank.toml": "[gate]\ntop = 3\n"})
    repo.edit("Write", "README.md")
    for base in (None, "v1.0.0"):
        with pytest.raises(BugrankError, match=r"at its base, v1\.0\.0 .*'gate\.top'.* --base"):
            gate(repo, base)
    assert gate(repo, "HEAD~1")["k"] == 3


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
