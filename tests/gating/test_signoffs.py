import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from bugrank.common.errors import BugrankError
from bugrank.gating.signoffs import FILE, SignOff, parse, with_added
from support.cli import run
from support.gating import ENGINE, PARSER, accept, add_module, commit_all, gate, module, outcome, released
from support.repos import CALM, Repo

ENTRY = SignOff({"src/café.py": "a" * 20}, 'Read by "two" people')
OTHER = ENTRY._replace(change={"b.py": "b" * 20})
# The two changes of the fixture, for --only.
OF_ENGINE, OF_PARSER = "engine", "parser"


@pytest.fixture
def shop(repo):
    """Two changes block. Each has a branch that points at it."""
    released(repo)
    for name, path in ((OF_ENGINE, ENGINE), (OF_PARSER, PARSER)):
        repo.git("branch", name, add_module(repo, path))
    return repo


def entries(repo):
    return parse((repo.path / FILE).read_bytes())


def blocked(repo, base=None):
    return sorted(row["path"] for row in gate(repo, base)["blocking"])


def commit_sign_offs(repo):
    repo.commit("Sign off", {FILE: (repo.path / FILE).read_bytes()})


def test_a_sign_off_counts_once_committed_and_clears_no_later_change(shop):
    assert accept(shop, only=OF_ENGINE) == []
    assert [(list(entry.change), entry.reason) for entry in entries(shop)] == [([ENGINE], "Read with Bob")]
    assert shop.git("status", "--porcelain") == f"?? {FILE}"
    assert blocked(shop) == [ENGINE, PARSER]
    assert "has an uncommitted sign-off" in gate(shop)["warnings"][-1]
    commit_sign_offs(shop)
    of_parser = shop.git("rev-parse", OF_PARSER)
    assert outcome(gate(shop)) == ([of_parser], ["sign-off"])
    shop.rename(ENGINE, "src/motor.py")
    assert outcome(gate(shop)) == ([of_parser], ["sign-off"])
    add_module(shop, "src/motor.py")
    assert blocked(shop) == ["src/motor.py", PARSER]


def test_a_new_sign_off_changes_only_its_own_line(shop):
    accept(shop, only=OF_ENGINE)
    accept(shop, only=OF_PARSER)
    (shop.path / FILE).write_text("# Ask the release manager first.\n" + (shop.path / FILE).read_text())
    before = (shop.path / FILE).read_text()
    accept(shop, only=OF_ENGINE, reason="Second look")
    after = (shop.path / FILE).read_text()
    (changed,) = [new for old, new in zip(before.split("\n"), after.split("\n"), strict=True) if old != new]
    assert "Second look" in changed


def test_two_branches_sign_offs_merge(shop):
    accept(shop, "v1.0.0^", only="v1.0.0")
    commit_all(shop)
    for branch, change in (("one", OF_ENGINE), ("two", OF_PARSER)):
        shop.git("checkout", "-qb", branch, "main")
        accept(shop, "v1.0.0", only=change)
        commit_all(shop)
    shop.git("merge", "one")
    assert outcome(gate(shop, "v1.0.0")) == ([], ["sign-off"] * 2)
    assert len(entries(shop)) == 3


def test_with_the_union_driver_even_two_first_sign_offs_merge(shop):
    shop.commit("Merge sign-offs", {".gitattributes": f"{FILE} merge=union\n"})
    for branch, changes in (("one", [OF_ENGINE]), ("two", [OF_PARSER, OF_ENGINE])):
        shop.git("checkout", "-qb", branch, "main")
        for change in changes:
            accept(shop, "v1.0.0", only=change, reason=branch)
        commit_all(shop)
    shop.git("merge", "one")
    assert outcome(gate(shop, "v1.0.0")) == ([], ["sign-off"] * 2)


def test_runs_at_the_same_time_lose_nothing(shop):
    changes, root = [add_module(shop, path) for path in CALM[:8]], shop.path
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda change: accept(root, only=change), changes))
    assert sorted(path for entry in entries(shop) for path in entry.change) == CALM[:8]


def test_uncommitted_work_is_not_signed_off(shop):
    accept(shop, "v1.0.0")
    (of_commits,) = entries(shop)
    (shop.path / ENGINE).write_text(shop.files[ENGINE] + "late = 1\n")
    assert accept(shop, rev="HEAD", base="v1.0.0") == []
    (warning,) = accept(shop, "v1.0.0")
    assert f"uncommitted work on {ENGINE} is not signed off" in warning
    assert [entry.change for entry in entries(shop)] == [of_commits.change]
    with pytest.raises(BugrankError, match="Commit your work first"):
        accept(shop, "HEAD")


@pytest.mark.parametrize("checkout", ["filter", "crlf"])
def test_a_file_that_git_converts_is_signed_off_as_it_is_stored_and_no_filter_runs(shop, tmp_path, checkout):
    if checkout == "filter":
        shop.commit("Filter", {".gitattributes": "*.py filter=case eol=crlf\n"})
        shop.git("config", "filter.case.smudge", "tr a-z A-Z")
    else:
        shop.git("config", "core.autocrlf", "true")
    (shop.path / ENGINE).unlink()
    shop.git("checkout", ENGINE)
    shop.git("config", "filter.case.clean", f"touch {tmp_path}/ran; tr A-Z a-z")
    converted = (shop.path / ENGINE).read_bytes()
    assert b"\r\n" in converted and converted.isupper() == (checkout == "filter")
    assert accept(shop, "v1.0.0") == []
    gate(shop)
    assert not (tmp_path / "ran").exists()
    commit_sign_offs(shop)
    assert outcome(gate(shop)) == ([], ["sign-off"] * 2)


def test_sha256_repositories(tmp_path):
    repo = released(Repo(tmp_path / "long", "main", "--object-format=sha256"))
    add_module(repo)
    accept(repo)
    commit_all(repo)
    assert outcome(gate(repo)) == ([], ["sign-off"])


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_never_written_through(shop, tmp_path, exists):
    outside = tmp_path / "outside"
    if exists:
        outside.write_text("")
    (shop.path / FILE).symlink_to(outside)
    with pytest.raises(BugrankError, match="is a link"):
        accept(shop, only=OF_ENGINE)
    assert outside.read_text() == "" if exists else not outside.exists()
    assert blocked(shop) == [ENGINE, PARSER]


def test_a_failure_leaves_the_file_as_it_was(shop, monkeypatch):
    accept(shop, only=OF_ENGINE)
    before = (shop.path / FILE).read_bytes()
    with pytest.raises(BugrankError, match="is no change since"):
        accept(shop, only="v1.0.0")
    with pytest.raises(BugrankError, match="reason is empty"):
        accept(shop, only=OF_PARSER, reason=" ")

    def full(*paths):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(BugrankError, match="No space"):
        accept(shop, only=OF_PARSER)
    assert (shop.path / FILE).read_bytes() == before
    assert shop.git("status", "--porcelain") == f"?? {FILE}"


@pytest.mark.parametrize("reason", ["why it is safe", "Why it is safe.", "<why it is safe>", "TEXT", "..."])
def test_the_hints_own_words_are_no_reason(repo, reason):
    repo.edit("Start", ENGINE)
    repo.edit("Tune", ENGINE)
    with pytest.raises(BugrankError, match="only stands for a reason"):
        accept(repo, "HEAD~", reason=reason)
    assert not (repo.path / FILE).exists()


def test_a_bare_repository_has_no_place_for_one(tmp_path):
    bare = Repo(tmp_path / "bare", "main", "--bare")
    bare.edit("Start", ENGINE)
    with pytest.raises(BugrankError, match="no work tree"):
        accept(bare)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version 4\nanything", "Upgrade bugrank"),
        ("version 2\n<<<<<<< HEAD\n", "line 2, is a merge conflict"),
        ('version 1\n{"path": "a.py"}\n', "line 2, is not a sign-off"),
        ('version 2\n{"change": {}, "reason": "Read"}\n', "line 2, is not a sign-off"),
        ("# nothing\n", "does not give its version"),
    ],
)
def test_a_damaged_file_is_refused_and_kept(shop, text, message):
    shop.commit("Damage", {FILE: text})
    for action in (gate, accept):
        with pytest.raises(BugrankError, match=message):
            action(shop, "v1.0.0")
    assert (shop.path / FILE).read_text() == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_as_windows_saves_it(encoding):
    saved = with_added(None, ENTRY).decode().replace("\n", "\r\n").encode(encoding)
    assert parse(saved) == [ENTRY]
    assert parse(with_added(saved, OTHER)) in ([ENTRY, OTHER], [OTHER, ENTRY])


def test_damaged_bytes_give_entries_or_a_message():
    chance, whole = random.Random(0), with_added(None, ENTRY)
    outcomes = set()
    for _ in range(1500):
        damaged, at = bytearray(whole), chance.randrange(len(whole))
        damaged[at : at + chance.randrange(4)] = chance.choice([chance.randbytes(2), b"\\ud800", b"\n", b"[", b'"'])
        try:
            outcomes.add(len(parse(with_added(bytes(damaged), OTHER))))
        except BugrankError:
            outcomes.add("refused")
    assert {2, "refused"} <= outcomes <= {1, 2, "refused"}


@pytest.mark.parametrize("name", ["-f", "a b'c", "$(touch x)`y`", "new\nline\\\x1b'", "caf\udce9", "é*"])
def test_the_printed_command_signs_off_any_path_in_any_folder(repo, name):
    path = f"{name}/{name}.py"
    repo.edit("Start", path)
    repo.tag("v1.0")
    repo.commit("Add", {path: repo.files[path] + module("step", 200)})
    (row,) = gate(repo, folder=name)["blocking"]
    assert row["accept_command"].isprintable()
    echo = "bugrank() { printf '%s\\0' \"$@\"; }; " + row["accept_command"]
    *words, _ = os.fsdecode(subprocess.check_output(["bash", "-c", echo], cwd=repo.path)).split("\0")
    assert words[-4:] == ["--repo", f"./{name}", "--reason", "why it is safe"]
    done = run(*words[:-1], "two\nlines\u2028", cwd=repo.path)
    assert done.returncode == 0, done.stderr
    commit_sign_offs(repo)
    assert gate(repo, folder=name)["passed"] and gate(repo)["passed"]
