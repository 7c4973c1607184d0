"""The hooks of .pre-commit-hooks.yaml, run by the real pre-commit and the real git."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from bugrank.gating.signoffs import FILE
from support.cli import COMMAND
from support.gating import CART, START, STEPS, module, released
from support.repos import CALM, Repo, git

MANIFEST = Path(__file__).parents[1] / ".pre-commit-hooks.yaml"
FIXED = START.replace("    if items:\n", "    if items is None:\n        raise MissingItems()\n    if items:\n")


@pytest.fixture
def shell(tmp_path):
    """Runs a command line as a user whose PATH has bugrank and pre-commit. Its output is in `stdout`."""
    programs = tmp_path / "bin"
    programs.mkdir()
    for name, command in (("bugrank", COMMAND), ("pre-commit", [sys.executable, "-m", "pre_commit"])):
        (programs / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (programs / name).chmod(0o755)
    (tmp_path / "gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.com\n")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PRE_COMMIT"))}
    environment |= {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "PRE_COMMIT_HOME": str(tmp_path / "home")}
    environment |= {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"), "GIT_CONFIG_NOSYSTEM": "1"}

    def run(folder, line):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(line, shell=True, cwd=folder, env=environment, **streams)

    return run


@pytest.fixture
def config(tmp_path):
    """The three hooks, from a repository with the real manifest. They run the bugrank at hand, to stay offline."""
    source = Repo(tmp_path / "hooks")
    source.commit("Offer hooks", {MANIFEST.name: MANIFEST.read_text()})
    hooks = [{"id": f"bugrank-{name}", "language": "system"} for name in ("review", "notes", "gate")]
    repos = [{"repo": str(source.path), "rev": source.sha(), "hooks": hooks}]
    return {".pre-commit-config.yaml": json.dumps({"repos": repos})}


def published(repo, config, tmp_path, shell):
    """Push a released project to a new remote, as its founder did, and install the hooks."""
    released(repo, config).commit("fix: a crash without items", {CART: FIXED})
    git(tmp_path, "init", "-q", "--bare", "remote")
    repo.git("remote", "add", "origin", str(tmp_path / "remote"))
    done = shell(repo.path, f"pre-commit install -t pre-commit -t pre-push && git push -u origin {repo.branch}")
    assert done.returncode == 0 and "bugrank gate" in done.stdout, done.stdout
    assert "origin/HEAD" not in repo.git("for-each-ref")
    return repo


@pytest.fixture
def shop(repo, config, tmp_path, shell):
    return published(repo, config, tmp_path, shell)


def printed_sign_off(output):
    (command,) = (line for line in output.splitlines() if "bugrank accept" in line)
    return command.replace("why it is safe", "Read twice")


def test_a_commit_that_undoes_a_fix_is_stopped_until_it_is_signed_off(shop, shell):
    (shop.path / CART).write_text(START)
    stopped = shell(shop.path, "git commit -am Simplify")
    assert stopped.returncode == 1 and "undoes an earlier fix" in stopped.stdout and "What to read" in stopped.stdout
    done = shell(shop.path, f"git add -u && {printed_sign_off(stopped.stdout)} && git add {FILE} && git commit -m Drop")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("default", ["main", "dev"])
def test_the_push_hook_judges_what_is_pushed_and_not_what_is_checked_out(config, tmp_path, shell, default):
    shop = published(Repo(tmp_path / "shop", default), config, tmp_path, shell)
    for branch, files in (("risky", {STEPS: module("step")}), ("small", {CALM[0]: "a = 1\n" + shop.files[CALM[0]]})):
        shop.switch(default)
        shop.switch(branch)
        shop.commit("Work", files)
    stopped = shell(shop.path, "git push origin risky")
    assert stopped.returncode == 1 and STEPS in stopped.stdout
    assert shell(shop.path, "git checkout risky && git push origin small").returncode == 0
    sign_off = f"{printed_sign_off(stopped.stdout)} && git add {FILE} && git commit -nm Sign"
    done = shell(shop.path, f"{sign_off} && git checkout {default} && git push origin risky")
    assert done.returncode == 0, done.stdout


def test_a_push_to_the_default_branch_is_compared_with_the_remotes(shop, shell):
    shop.commit("Add", {STEPS: module("step")})
    stopped = shell(shop.path, "git push")
    assert stopped.returncode == 1 and "since origin/main" in stopped.stdout
    assert shell(shop.path, "bugrank gate --pushed --base=origin/HEAD").returncode == 1


def test_pre_commits_own_ci_run_passes_in_a_clone_of_one_commit(repo, config, tmp_path, shell):
    git(tmp_path, "clone", "-q", "--depth=1", released(repo, config).path.as_uri(), "clone")
    done = shell(tmp_path / "clone", "pre-commit run --all-files")
    assert done.returncode == 0 and "nothing is staged" in done.stdout, done.stdout


def test_the_hooks_let_a_repositorys_first_commit_through(repo, config, shell):
    for name, text in (config | {"a.py": "a = 1\n"}).items():
        (repo.path / name).write_text(text)
    done = shell(repo.path, "pre-commit install && git add . && git commit -m Start")
    assert done.returncode == 0, done.stdout
