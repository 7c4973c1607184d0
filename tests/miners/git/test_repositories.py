"""Every kind of clone, and every way in which git can be set up to mislead."""

import csv
import io
import os
import shutil
import subprocess
import sys

import pytest

import bugrank
from bugrank.miners.git import diffs, graph
from support.cli import refusal, run, run_json, spawn
from support.mined import counts, fixes, history_of
from support.repos import Repo, git, grow, source


def scanned(path, *args, via=run, **options):
    done = via("scan", path, "--all", "--format", "json", "--no-cache", *args, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def clone(origin, folder, *options):
    git(
        folder.parent,
        "clone",
        "-q",
        *options,
        "--upload-pack=git -c uploadpack.allowFilter upload-pack",
        origin.as_uri(),
        folder,
    )
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_bare_clones_work_trees_and_urls_agree(project, tmp_path):
    bare = clone(project, tmp_path / "bare", "--bare")
    git(bare, "worktree", "add", "-q", "--detach", tmp_path / "linked")
    expected = scanned(project)
    assert scanned(tmp_path / "linked") == expected
    assert scanned(project.as_uri()) == expected
    (bare / "config").unlink()
    assert scanned(bare) == expected


@pytest.mark.parametrize("kind", ["url", "bare url", "bare", "bare without config", "git folder", "linked work tree"])
def test_a_bare_repository_that_must_be_named_explicitly(project, tmp_path, kind):
    bare = clone(project, tmp_path / "bare", "--bare")
    git(bare, "worktree", "add", "-q", "--detach", tmp_path / "linked")
    if kind == "bare without config":
        (bare / "config").unlink()
    locations = {
        "url": project.as_uri(),
        "bare url": bare.as_uri(),
        "git folder": project / ".git",
        "linked work tree": tmp_path / "linked",
    }
    location = locations.get(kind, bare)
    (tmp_path / ".gitconfig").write_text("[safe]\nbareRepository=explicit\n")
    home, expected = {"HOME": str(tmp_path)}, scanned(project)
    # The second run updates the clone that the first has made.
    for _ in range(2):
        done = run("scan", location, "--all", "--format", "json", env=home)
        assert (done.stdout, done.returncode) == (expected, 0), done.stderr
    assert run("explain", "src/parser.py", "--repo", location, env=home).returncode == 0


def test_a_named_bare_repository_is_not_its_own_work_tree(repo, tmp_path, monkeypatch):
    repo.edit("Start", "a.py", "b.py")
    repo.commit("Configure", {".bugrank.toml": 'exclude = ["b.py"]\n'})
    bare = clone(repo.path, tmp_path / "bare", "--bare")
    (bare / "config").unlink()
    (tmp_path / ".gitconfig").write_text("[safe]\nbareRepository=explicit\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert set(counts(bare)) == {"a.py"}
    assert "safe.bareRepository" in refusal("scan", bare / "objects")


def test_the_only_branch_is_develop_or_head_is_detached(tmp_path):
    repo = Repo(tmp_path / "repo", "develop")
    first = repo.edit("Start", "a.py")
    repo.edit("fix: one", "a.py")
    assert fixes(repo.path) == {"a.py": 1}
    repo.git("checkout", "-q", "--detach", repo.sha(first))
    assert fixes(repo.path) == {"a.py": 0}


def test_sha_256(tmp_path):
    repo = grow(Repo(tmp_path / "repo", "main", "--object-format=sha256"), 20)
    repo.rename("src/parser.py", "src/reader.py")
    scan = bugrank.scan(repo.path)
    assert len(scan.revision) == 64
    assert "src/reader.py" in set(scan.files.path)


def test_a_folder_ranks_its_own_files_with_whole_paths(project):
    whole, part = bugrank.scan(project).files, bugrank.scan(project / "src" / "net").files
    expected = whole[whole.path.str.startswith("src/net/")]
    assert list(zip(part.path, part.probability, strict=True)) == list(
        zip(expected.path, expected.probability, strict=True)
    )
    assert part["rank"].tolist() == list(range(1, 11))


def test_an_empty_repository_a_plain_folder_and_other_non_repositories(repo, tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "file").touch()
    assert "no commits" in refusal("scan", repo.path)
    assert "not a git repository" in refusal("scan", tmp_path / "plain")
    assert "is a file" in refusal("scan", tmp_path / "file")
    assert "does not exist" in refusal("scan", tmp_path / "absent")
    assert "cannot clone" in refusal("scan", (tmp_path / "absent").as_uri())


@pytest.mark.parametrize("revision", ["nope", "--output=x", "HEAD^{tree}", "^HEAD", "HEAD~1..HEAD", ""])
def test_a_bad_revision(project, revision):
    with pytest.raises(bugrank.BugrankError, match="no commit named"):
        bugrank.scan(project, rev=revision)


def test_depth_1_is_refused(project, tmp_path):
    message = refusal("scan", clone(project, tmp_path / "shallow", "--depth=1"))
    assert "shallow" in message and "git fetch --unshallow" in message


def test_a_deep_shallow_clone_ignores_its_oldest_commit(repo, tmp_path):
    repo.edit("Start", "a.py", "b.py")
    repo.edit("fix: the oldest", "a.py")
    repo.edit("fix: a later one", "b.py")
    shallow = clone(repo.path, tmp_path / "shallow", "--depth=2")
    assert counts(shallow) == {"a.py": (0, 0), "b.py": (1, 1)}
    assert "shallow" in bugrank.scan(shallow).warnings[0]


def test_a_partial_clone_is_ranked_and_fetches_nothing(repo, tmp_path):
    grow(repo, 100).rename("src/parser.py", "src/reader.py")
    partial = clone(repo.path, tmp_path / "partial", "--filter=blob:none")
    before = contents(partial)
    assert "lacks versions" in bugrank.scan(partial).warnings[0]
    assert counts(partial) == counts(repo.path)
    assert contents(partial) == before


def test_a_clone_with_no_blob_at_all(project, tmp_path):
    scan = bugrank.scan(clone(project, tmp_path / "partial", "--bare", "--filter=blob:none"), by="density")
    assert len(scan.files) == 30 and scan.files.probability.between(0, 1).all()


def test_a_clone_without_trees_is_refused(project, tmp_path):
    assert "tree filter" in refusal("scan", clone(project, tmp_path / "treeless", "--filter=tree:0"))


def test_a_missing_blob_does_not_cost_the_commits_other_renames(repo):
    repo.edit("Start", "a.py")
    repo.edit("fix: one", "a.py")
    repo.commit("Move", {"a.py": None, "b.py": repo.files["a.py"] + "more = 1\n", "big.py": source("big")})
    blob = repo.git("rev-parse", "HEAD:big.py")
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert fixes(repo.path) == {"b.py": 1, "big.py": 0}


def test_no_setting_or_variable_changes_the_result_or_starts_a_program(repo, tmp_path):
    grow(repo, 100).commit(
        "fix: café", {"src/parser.py": None, "src/réader.py": repo.files["src/parser.py"] + "x = 1\n"}
    )
    expected = scanned(repo.path)
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    (tmp_path / "mailmap").write_text("A <bot@example.com> <ada@example.com>\n")
    repo.git("replace", "--graft", "HEAD~5")
    (repo.path / ".git/info").mkdir(exist_ok=True)
    (repo.path / ".git/info/grafts").write_text(repo.git("rev-parse", "HEAD~3") + "\n")
    (repo.path / ".git/info/attributes").write_text("* linguist-generated diff=x filter=x\n")
    settings = (
        f"[core]\nfsmonitor={program}\nabbrev=4\npager={program}\nbigFileThreshold=1\n"
        f"[log]\nshowRoot=false\nshowSignature=true\n[gpg]\nprogram={program}\n[color]\nui=always\n"
        f"[diff]\nrenames=false\nrenameLimit=1\nrelative=true\nexternal={program}\nalgorithm=patience\n"
        f'[diff "x"]\ntextconv={program}\n[filter "x"]\nclean={program}\n'
        f"[i18n]\nlogOutputEncoding=UTF-16\n[mailmap]\nfile={tmp_path}/mailmap\n"
    )
    with (repo.path / ".git/config").open("a") as config:
        config.write(settings)
    (tmp_path / ".gitconfig").write_text(settings)
    elsewhere = str(Repo(tmp_path / "other").path / ".git")
    variables = dict.fromkeys(["GIT_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"], elsewhere)
    variables |= {"HOME": str(tmp_path), "GIT_DIFF_OPTS": "-u9", "GIT_EXTERNAL_DIFF": str(program), "GIT_TRACE": "1"}
    before = contents(repo.path)
    variables |= {"TZ": "Asia/Tokyo", "LANG": "C", "PYTHONHASHSEED": "7"}
    assert scanned(repo.path, env=variables, via=spawn) == expected
    assert not (tmp_path / "ran").exists()
    assert contents(repo.path) == before


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a folder away")
def test_dubious_ownership_gives_gits_remedy_which_works(project, tmp_path):
    theirs = shutil.copytree(project, tmp_path / "theirs")
    os.chown(theirs, 12345, 12345)
    home = {"HOME": str(tmp_path)}
    assert "git config --global --add safe.directory" in refusal("scan", theirs, env=home)
    (tmp_path / ".gitconfig").write_text(f"[safe]\ndirectory={theirs}\n")
    assert scanned(theirs, env=home) == scanned(project)


def test_odd_file_names_are_all_ranked(repo):
    names = ["caf\udce9.py", "café.py", "a b.py", "q\"'.py", "new\nline.py", "a => b.py", ":100644 x.py", "-rf.py"]
    repo.edit("Start", *names)
    repo.edit("fix: all", *names)
    assert fixes(repo.path) == dict.fromkeys(names, 1)
    assert {row["path"] for row in run_json("scan", repo.path)["files"]} == {"caf\\xe9.py", *names[1:]}
    assert len(list(csv.DictReader(io.StringIO(run("scan", repo.path, "--format", "csv").stdout)))) == len(names)
    assert "new\\nline.py" in run("scan", repo.path).stdout


def test_source_that_is_not_utf_8_is_measured(repo):
    repo.commit("Start", {"a.py": b"# caf\xe9\nx = 1\ny = '\xff'", "empty.py": b""})
    files = bugrank.scan(repo.path).files
    assert dict(zip(files.path, files.lines, strict=True)) == {"a.py": 3, "empty.py": 0}


@pytest.mark.parametrize(
    "committer", ["<> 1577923200 +0000", "A <a@b> never +0000", "A <a@b> " + "9" * 30 + " +0000", "A"]
)
def test_commits_that_git_accepts_but_would_not_write(repo, committer):
    repo.edit("Start", "a.py")
    repo.edit("", "a.py")
    repo.commit("\n\n\x01\x02commit 0000\n")
    head, tree = repo.git("rev-parse", "HEAD", "HEAD^{tree}").split()
    body = f"tree {tree}\nparent {head}\nparent {head}\nauthor {committer}\ncommitter {committer}\n\nodd\0hidden"
    odd = repo.git("hash-object", "-w", "-t", "commit", "--literally", "--stdin", stdin=body.encode())
    assert counts(repo.path, rev=odd) == {"a.py": (2, 0)}
    assert bugrank.scan(repo.path, rev=odd).as_of.startswith("2020-01-0")


@pytest.mark.parametrize(("new_name", "kept"), [("new/m{}.py", True), ("new/renamed{}.py", False)])
def test_5000_files_move_and_change(repo, new_name, kept):
    assert diffs.RENAME_LIMIT < 5000
    repo.commit("Start", {f"old/m{n}.py": source(n, 6) for n in range(5000)})
    repo.edit("fix: one", "old/m7.py")
    moved = {new_name.format(n): repo.files[f"old/m{n}.py"] + "x = 1\n" for n in range(5000)}
    repo.commit("Move", dict.fromkeys(repo.files) | moved)
    assert fixes(repo.path)[new_name.format(7)] == kept
    assert any("renames may be lost" in warning for warning in bugrank.scan(repo.path).warnings) != kept


def test_a_huge_message_is_cut_with_a_warning(repo):
    repo.edit("Start", "a.py")
    repo.edit("fix: crash\n\n" + "log line\n" * 400_000, "a.py")
    assert len(history_of(repo.path).log.messages[1]) == graph.MAX_MESSAGE_BYTES
    assert fixes(repo.path) == {"a.py": 1}
    assert "KiB of the message" in bugrank.scan(repo.path).warnings[0]


def test_100000_commits_take_bounded_memory(tmp_path):
    commit = b"commit refs/heads/main\ncommitter A <a@b> %d +0000\ndata 10\n%s\nM 100644 :%d m%d.py\n"
    stream = [b"blob\nmark :%d\ndata 2\n%d\n\n" % (n + 1, n) for n in range(7)]
    stream += [
        commit % (10**9 + n * 3000, b"feat: more" if n % 5 else b"fix: crash", n % 7 + 1, n % 11)
        for n in range(100_000)
    ]
    git(tmp_path, "init", "-q", "--bare", "-b", "main")
    git(tmp_path, "fast-import", "--quiet", stdin=b"".join(stream))
    script = (
        "import bugrank, sys; print(len(bugrank.scan(sys.argv[1]).document['files']), open('/proc/self/status').read())"
    )
    if not os.path.exists("/proc/self/status"):
        pytest.skip("peak memory is read from /proc")
    words = subprocess.check_output([sys.executable, "-P", "-c", script, tmp_path], text=True).split()
    assert words[0] == "11"
    assert int(words[words.index("VmHWM:") + 1]) < 400_000  # kB
