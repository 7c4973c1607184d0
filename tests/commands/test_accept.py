"""A sign-off says that somebody read one change, for one landing."""

import shlex
import subprocess

import pytest

from bugrank.gating import signoffs
from bugrank.gating.signoffs import FILE, SignOff
from support.cli import run
from support.gating import ENGINE, STEPS, accept, add_module, gate, module, outcome, released, sign_off
from support.repos import CALM

BOB = "Bob <bob@example.com>"


@pytest.fixture
def shop(repo):
    return released(repo)


def bare_accept(repo):
    repo.git("checkout", "-q", repo.branch)
    return run("accept", "--change", "--reason", "Read twice", cwd=repo.path)


def offered(refused):
    return [shlex.split(line)[1:-1] for line in refused.stderr.splitlines() if line.startswith("  bugrank accept")]


def test_on_main_it_is_refused_with_a_command_for_each_change(shop):
    older, newer = add_module(shop, author=BOB), add_module(shop, ENGINE)
    refused = bare_accept(shop)
    assert refused.returncode == 2 and not (shop.path / FILE).exists()
    for_newer, for_older = offered(refused)
    assert older[:12] in for_older
    done = run(*for_newer, "Read twice", cwd=shop.path)
    assert f"{newer[:10]} Add code (Ada" in done.stdout and ENGINE in done.stdout and STEPS not in done.stdout
    shop.commit("Sign off", {FILE: (shop.path / FILE).read_bytes()})
    assert outcome(gate(shop)) == ([older], ["sign-off"])


def test_on_main_with_one_change_it_signs_that(shop):
    shop.edit("Describe it", "README.md")
    add_module(shop)
    done = bare_accept(shop)
    assert done.returncode == 0 and STEPS in done.stdout


@pytest.mark.parametrize("parent_moves_on", [False, True])
def test_on_a_stacked_branch_it_is_refused_with_a_command_for_each_branch(shop, parent_moves_on):
    shop.switch("parent")
    add_module(shop, author=BOB)
    shop.switch("child")
    add_module(shop, ENGINE)
    if parent_moves_on:
        shop.switch("parent")
        shop.edit("More", CALM[0], author=BOB)
        shop.switch("child")
    refused = bare_accept(shop)
    assert refused.returncode == 2 and "stacked" in refused.stderr
    own, parents = offered(refused)
    done = run(*own, "Read twice", cwd=shop.path)
    assert ENGINE in done.stdout and STEPS not in done.stdout and "Bob" not in done.stdout
    assert "Bob" in run(*parents, "Read twice", cwd=shop.path).stdout
    shop.commit("Sign off", {FILE: (shop.path / FILE).read_bytes()})
    assert outcome(gate(shop, "main")) == ([], ["sign-off"])


@pytest.mark.parametrize("takes_sign_off_out", [False, True])
@pytest.mark.parametrize("again_on", ["main", "again"])
def test_a_change_that_was_reverted_and_lands_again_needs_a_new_sign_off(shop, again_on, takes_sign_off_out):
    before = shop.files[ENGINE]
    add_module(shop, ENGINE)
    sign_off(shop)
    landed = {path: shop.files[path] for path in (ENGINE, FILE)}
    assert outcome(gate(shop)) == ([], ["sign-off"])
    shop.tag("v1.1.0")
    shop.commit('Revert "Add code"', {ENGINE: before} | ({FILE: None} if takes_sign_off_out else {}))
    for minor in (2, 3, 4):
        shop.edit("Other work", CALM[0])
        shop.tag(f"v1.{minor}.0")
    shop.switch(again_on)
    shop.commit("Add code again", landed)
    (row,) = gate(shop, rev=again_on)["blocking"]
    assert "earlier landing" in row["why"]
    sign_off(shop)
    assert outcome(gate(shop)) == ([], ["sign-off"])


@pytest.fixture
def programs_started(monkeypatch):
    """Counts the child processes that an action starts."""
    started, start = [], subprocess.Popen.__init__
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *args, **kw: started.append(args) or start(*args, **kw))

    def count(action):
        started.clear()
        action()
        return len(started)

    return count


def test_old_sign_offs_start_no_more_programs_than_one_does(shop, programs_started):
    counts = []
    for entries in (1, 500):
        old = [SignOff({ENGINE: f"{number:020x}"}, "Read long ago") for number in range(entries)]
        shop.commit("Sign off", {FILE: "\n".join(["version 2", *map(signoffs._line, old)])})
        shop.tag(f"v1.{entries}.0")
        change = add_module(shop, ENGINE)
        assert outcome(gate(shop)) == ([change], [])
        counts.append(programs_started(lambda: gate(shop, top=4)))
    assert counts[1] <= counts[0] + 5


def test_signing_many_files_starts_no_more_programs_than_signing_a_few(shop, programs_started):
    counts = []
    for files in (3, 300):
        shop.commit("Add", {f"src/many_{files}/m{n}.py": module(f"m_{files}_{n}", 1) for n in range(files)})
        assert shop.path
        counts.append(programs_started(lambda: accept(shop, "HEAD~1")))
    assert counts[1] <= counts[0] + 5
    assert sorted(len(entry.change) for entry in signoffs.parse((shop.path / FILE).read_bytes())) == [3, 300]


def test_a_release_that_passes_says_how_many_risky_changes_lie_beyond_the_top(shop):
    for number in range(3):
        shop.commit("Add", {f"src/new_{number}.py": module(f"new_{number}", 40 + 10 * number)})
    sign_off(shop, "HEAD~1")
    done = run("gate", "--top=1", cwd=shop.path)
    assert done.returncode == 0 and "2 other" in " ".join(done.stdout.split())
