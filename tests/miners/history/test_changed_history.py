"""Whatever happens to the repository, the options or bugrank, the cached answer is the uncached one."""

import os
import shutil

import pytest

from bugrank.common.cache import code_fingerprint
from support.cli import spawn
from support.processes import wrapped_git
from support.repos import CALM, HOT, git, grow


def partial_clone(source, target):
    source.git("config", "uploadpack.allowFilter", "true")
    source.git("config", "uploadpack.allowAnySHA1InWant", "true")
    git(source.path, "clone", "-q", "--bare", "--filter=blob:none", source.path.as_uri(), target)


@pytest.mark.parametrize("format", ["table", "json"])
def test_the_command_prints_the_same_bytes_from_the_cache(project, format):
    runs = [spawn("scan", project, "--format", format, "--quiet", *flags) for flags in (["--no-cache"], [], [])]
    assert "src/parser.py" in runs[0].stdout
    assert len({(done.returncode, done.stdout, done.stderr) for done in runs}) == 1


def test_no_cache_writes_nothing(project, answer, cache_dir):
    answer(project, cache=False)
    assert not list(cache_dir.iterdir())


def test_a_repeat_scan_asks_git_for_no_history(project, tmp_path):
    log = tmp_path / "log"
    environment = wrapped_git(tmp_path / "bin", f'echo "$@" >> "{log}"')
    spawn("scan", project, env=environment)
    assert "diff-tree" in log.read_text()
    log.unlink()
    assert spawn("scan", project, env=environment).returncode == 0
    assert all("rev-parse" in line or line.endswith("version") for line in log.read_text().splitlines())


@pytest.mark.parametrize("level", ["file", "function"])
def test_new_commits_cost_only_themselves(grown, answer, diffed, lines_read, level):
    grown.commit("Add a function", {HOT[0]: "def parse(text):\n    return text\n"})
    answer(grown.path, level=level)
    grown.switch("topic")
    new = [grown.edit("wip", CALM[0]), grown.rename(HOT[1], "src/motor.py")]
    grown.switch("main")
    new += [grown.edit("fix: crash", HOT[0]), grown.merge("topic", "Fixes #1")]
    diffed.clear()
    lines_read.clear()
    cached = answer(grown.path, level=level)
    assert sorted(diffed) == sorted(map(grown.sha, new))
    assert {sha for sha, _ in lines_read} == ({grown.sha(new[0]), grown.sha(new[2])} if level == "function" else set())
    assert cached == answer(grown.path, cache=False, level=level)


def test_an_older_revision_costs_nothing_and_keeps_the_newer_history(grown, answer, true_answer, diffed):
    answer(grown.path)
    diffed.clear()
    answer(grown.path, rev="HEAD~30")
    answer(grown.path, horizon=90)
    assert diffed == []
    true_answer(grown.path, rev="HEAD~31")


def test_a_force_push_costs_only_the_replaced_commits(grown, answer, true_answer, diffed):
    before = answer(grown.path)
    grown.switch("main", start=90)
    new = grown.edit("fix: another way", CALM[3])
    grown.git("reflog", "expire", "--expire=now", "--all")
    sha = grown.sha(new)
    grown.git("gc", "-q", "--prune=now")
    diffed.clear()
    answer(grown.path)
    assert diffed == [sha]
    assert true_answer(grown.path) != before


def test_a_rebase(grown, true_answer):
    grown.switch("topic", start=100)
    grown.edit("fix: leak", "src/new.py")
    grown.rename("src/new.py", "src/newer.py")
    grown.git("checkout", "-q", "topic")
    before = true_answer(grown.path)
    grown.git("rebase", "-q", "--committer-date-is-author-date", "main")
    assert true_answer(grown.path) != before


def test_the_main_line_becomes_a_side_branch(grown, true_answer):
    true_answer(grown.path)
    grown.switch("topic", start=100)
    grown.edit("feat: elsewhere", "src/new.py")
    grown.merge("main")
    grown.git("checkout", "-q", "topic")
    assert "src/new.py" in true_answer(grown.path)


def test_another_repository_in_the_same_folder(grown, true_answer):
    folder = grown.path
    before = true_answer(folder)
    shutil.rmtree(folder)
    assert true_answer(grow(type(grown)(folder), commits=50, seed=1).path) != before


def test_a_clone_is_deepened_and_made_shallow_again(grown, true_answer, tmp_path):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", "--depth=40", grown.path.as_uri(), clone)
    answers = [true_answer(clone)]
    for option in ("--deepen=40", "--unshallow", "--depth=40"):
        git(clone, "fetch", "-q", option)
        answers.append(true_answer(clone))
    assert len(set(answers)) == 3
    assert answers[2] == true_answer(grown.path)


@pytest.mark.parametrize("loose", [False, True])
def test_a_partial_clone_receives_its_blobs(grown, true_answer, tmp_path, loose):
    grown.commit("Move and edit", {HOT[0]: None, "src/moved.py": grown.files[HOT[0]] + "more = 1\n"})
    partial_clone(grown, clone := tmp_path / "clone")
    before = true_answer(clone)
    grown.git("repack", "-adq")
    (pack,) = grown.path.glob(".git/objects/pack/*.pack")
    git(clone, *(["unpack-objects"] if loose else ["index-pack", "--stdin"]), stdin=pack.read_bytes())
    assert before != true_answer(clone) == true_answer(grown.path)


def test_a_full_clone_is_replaced_by_a_partial_one(grown, true_answer, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", grown.path, clone := tmp_path / "clone")
    before = true_answer(clone)
    shutil.rmtree(clone)
    partial_clone(grown, clone)
    assert true_answer(clone) != before


def test_a_blob_that_only_a_later_commit_lacks(grown, true_answer):
    (grown.path / "src/late.py").write_text("late = 1\n")
    grown.git("add", ".")
    grown.git("commit", "-qm", "Add a file")
    blob = grown.git("rev-parse", "HEAD:src/late.py")
    (grown.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "lacks versions" in true_answer(grown.path)
    assert "lacks versions" not in true_answer(grown.path, rev="HEAD~1")


@pytest.mark.parametrize(
    "config", ["horizon = 60", 'exclude = ["src/net/**"]', 'model = "logistic"', '[fixes]\npattern = "option .*[05]$"']
)
def test_a_changed_config(grown, true_answer, config):
    before = true_answer(grown.path)
    (grown.path / ".bugrank.toml").write_text(config)
    assert true_answer(grown.path) != before
    (grown.path / ".bugrank.toml").unlink()
    assert true_answer(grown.path) == before


def test_a_changed_issue_file(grown, true_answer, tmp_path):
    grown.edit("ABC-1: rework", CALM[0])
    answers = set()
    for kind in ("Bug", "Improvement"):
        (issues := tmp_path / "issues.csv").write_text(f"key,type,summary,created\nABC-1,{kind},Slow,2020-02-01\n")
        os.utime(issues, (0, 0))
        answers.add(true_answer(grown.path, issues=[issues]))
    assert len(answers) == 2


def test_a_subfolder_has_its_own_answer(project, true_answer):
    assert true_answer(project) != true_answer(project / "src" / "net")


@pytest.mark.parametrize("upgraded", ["bugrank", "git", "numpy", "tree_sitter_go"])
def test_an_upgrade_reads_nothing_from_before(project, answer, diffed, monkeypatch, request, tmp_path, upgraded):
    before = answer(project)
    everything = len(diffed)
    if upgraded == "bugrank":
        monkeypatch.setattr("bugrank.common.cache.__version__", "99.0")
    elif upgraded == "git":
        newer = wrapped_git(tmp_path / "newer", '[ "$1" = --version ] && exec echo git version 99.0')
        monkeypatch.setenv("PATH", newer["PATH"])
    else:
        (tmp_path / "site" / f"{upgraded}-99.0.dist-info").mkdir(parents=True)
        monkeypatch.syspath_prepend(tmp_path / "site")
    code_fingerprint.cache_clear()
    request.addfinalizer(code_fingerprint.cache_clear)
    assert answer(project) == before
    assert len(diffed) == 2 * everything
