import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from bugrank.commands.gate import accept_command
from bugrank.common.errors import BugrankError
from bugrank.gating.signoffs import FILE, ChangeSignOff, SignOff, parse, with_added
from support.gating import ENGINE, PARSER, blocked, cleared, gate, released, sign_off
from support.repos import CALM, Repo, source

ENTRY = SignOff("src/café.py", "a" * 40, 'Read by "two" people')


@pytest.fixture
def repo(repo):
    released(repo).edit("Tune", ENGINE, PARSER)
    return repo


def entries(repo):
    return parse((repo.path / FILE).read_bytes())


def commit_sign_offs(repo):
    repo.commit("Sign off", {FILE: (repo.path / FILE).read_bytes()})


def commit_all(repo):
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Work")


def test_a_sign_off_counts_once_committed_and_lapses_with_the_content(repo):
    assert sign_off(repo, ENGINE) == []
    assert [entry[:3] for entry in entries(repo)] == [(ENGINE, repo.git("rev-parse", f"HEAD:{ENGINE}"), "Reviewed")]
    assert repo.git("status", "--porcelain") == f"?? {FILE}"
    assert blocked(repo) == [ENGINE, PARSER]
    assert f"1 uncommitted sign-off, for {ENGINE}" in gate(repo)["warnings"][-1]
    commit_sign_offs(repo)
    assert (blocked(repo), cleared(repo)) == ([PARSER], {ENGINE: "sign-off"})
    repo.rename(ENGINE, "src/motor.py")
    assert cleared(repo) == {"src/motor.py": "sign-off"}
    repo.edit("Tune again", "src/motor.py")
    assert "lapsed" in {row["path"]: row for row in gate(repo)["blocking"]}["src/motor.py"]["reasons"][0]


def test_a_new_sign_off_changes_only_its_own_line(repo):
    sign_off(repo, ENGINE, PARSER)
    (repo.path / FILE).write_text("# Ask the release manager first.\n" + (repo.path / FILE).read_text())
    before = (repo.path / FILE).read_text()
    sign_off(repo, ENGINE, reason="Second look")
    after = (repo.path / FILE).read_text()
    (changed,) = [new for old, new in zip(before.split("\n"), after.split("\n"), strict=True) if old != new]
    assert "Second look" in changed


def test_two_branches_sign_offs_merge(repo):
    sign_off(repo, CALM[0])
    commit_all(repo)
    for branch, path in (("one", ENGINE), ("two", PARSER)):
        repo.git("checkout", "-qb", branch, "main")
        sign_off(repo, path)
        commit_all(repo)
    repo.git("merge", "one")
    assert cleared(repo, top=100) == {ENGINE: "sign-off", PARSER: "sign-off"}
    assert len(entries(repo)) == 3


def test_with_the_union_driver_even_two_first_sign_offs_merge(repo):
    repo.commit("Merge sign-offs", {".gitattributes": f"{FILE} merge=union\n"})
    for branch, paths in (("one", [ENGINE]), ("two", [PARSER, ENGINE])):
        repo.git("checkout", "-qb", branch, "main")
        sign_off(repo, *paths, reason=branch)
        commit_all(repo)
    repo.git("merge", "one")
    assert blocked(repo, top=100) == []


def test_runs_at_the_same_time_lose_nothing(repo):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(sign_off, [repo.path] * 8, CALM[:8]))
    assert sorted(entry.path for entry in entries(repo)) == CALM[:8]


@pytest.mark.parametrize("autocrlf", ["true", "false"])
def test_uncommitted_edits_are_signed_off_as_git_will_store_them(repo, autocrlf):
    repo.git("config", "core.autocrlf", autocrlf)
    (repo.path / ENGINE).write_bytes((repo.files[ENGINE] + "late = 1\n").replace("\n", "\r\n").encode())
    assert "uncommitted edits" in sign_off(repo, ENGINE)[0]
    commit_all(repo)
    assert blocked(repo, top=100) == [PARSER]


def test_rev_signs_off_the_committed_file(repo):
    (repo.path / ENGINE).write_text("scratch\n")
    assert sign_off(repo, ENGINE, rev="HEAD") == []
    assert entries(repo)[0].content == repo.git("rev-parse", f"HEAD:{ENGINE}")


def test_a_filtered_file_gets_the_stored_id_and_no_filter_runs(repo, tmp_path):
    repo.commit("Filter", {".gitattributes": "*.py filter=case eol=crlf\n"})
    repo.git("config", "filter.case.smudge", "tr a-z A-Z")
    (repo.path / ENGINE).unlink()
    repo.git("checkout", ENGINE)
    repo.git("config", "filter.case.clean", f"touch {tmp_path}/ran; tr A-Z a-z")
    assert (repo.path / ENGINE).read_bytes().isupper()
    assert sign_off(repo, ENGINE) == []
    assert entries(repo)[0].content == repo.git("rev-parse", f"HEAD:{ENGINE}")
    gate(repo)
    assert not (tmp_path / "ran").exists()


def test_sha256_repositories(tmp_path):
    repo = released(Repo(tmp_path / "long", "main", "--object-format=sha256"))
    (repo.path / ENGINE).write_text(repo.files[ENGINE] + "late = 1\n")
    sign_off(repo, ENGINE)
    commit_all(repo)
    assert cleared(repo, top=100) == {ENGINE: "sign-off"}


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_never_written_through(repo, tmp_path, exists):
    outside = tmp_path / "outside"
    if exists:
        outside.write_text("")
    (repo.path / FILE).symlink_to(outside)
    with pytest.raises(BugrankError, match="is a link"):
        sign_off(repo, ENGINE)
    assert outside.read_text() == "" if exists else not outside.exists()
    assert blocked(repo) == [ENGINE, PARSER]


def test_a_failure_leaves_the_file_as_it_was(repo, monkeypatch):
    sign_off(repo, ENGINE)
    before = (repo.path / FILE).read_bytes()
    with pytest.raises(BugrankError, match="Did you mean"):
        sign_off(repo, PARSER, "src/engin.py")
    with pytest.raises(BugrankError, match="reason is empty"):
        sign_off(repo, PARSER, reason=" ")

    def full(*paths):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(BugrankError, match="No space"):
        sign_off(repo, PARSER)
    assert (repo.path / FILE).read_bytes() == before
    assert repo.git("status", "--porcelain") == f"?? {FILE}"


def test_a_bare_repository_has_no_place_for_one(tmp_path):
    bare = Repo(tmp_path / "bare", "main", "--bare")
    bare.edit("Start", ENGINE)
    with pytest.raises(BugrankError, match="no work tree"):
        sign_off(bare, ENGINE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version 3\nanything", "Upgrade bugrank"),
        ("version 1\n<<<<<<< HEAD\n", "line 2, is a merge conflict"),
        ('version 1\n{"path": "a.py"}\n', "line 2, is not a sign-off"),
        ("# nothing\n", "does not give its version"),
    ],
)
def test_a_damaged_file_is_refused_and_kept(repo, text, message):
    repo.commit("Damage", {FILE: text})
    for action in (gate, lambda repo: sign_off(repo, ENGINE)):
        with pytest.raises(BugrankError, match=message):
            action(repo)
    assert (repo.path / FILE).read_text() == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_as_windows_saves_it(encoding):
    saved = with_added(None, [ENTRY]).decode().replace("\n", "\r\n").encode(encoding)
    other = ENTRY._replace(path="b.py")
    assert parse(saved) == [ENTRY]
    assert set(parse(with_added(saved, [other]))) == {ENTRY, other}


def test_damaged_bytes_give_entries_or_a_message():
    chance, whole = random.Random(0), with_added(None, [ENTRY])
    outcomes = set()
    for _ in range(1500):
        damaged, at = bytearray(whole), chance.randrange(len(whole))
        damaged[at : at + chance.randrange(4)] = chance.choice([chance.randbytes(2), b"\\ud800", b"\n", b"[", b'"'])
        try:
            outcomes.add(len(parse(with_added(bytes(damaged), [ENTRY._replace(path="b.py")]))))
        except BugrankError:
            outcomes.add("refused")
    assert {2, "refused"} <= outcomes <= {1, 2, "refused"}


@pytest.mark.parametrize(
    "path", ["-f.py", "a b'c.py", "$(touch x)`y`.py", "new\nline\\\x1b'.py", "caf\udce9.py", "é*.py"]
)
def test_the_printed_command_signs_off_any_path(tmp_path, path):
    repo = Repo(tmp_path / "odd")
    repo.commit("Start", {path: source(path)})
    repo.tag("v1.0")
    repo.edit("Tune", path)
    (row,) = gate(repo)["blocking"]
    assert row["accept_command"] == accept_command(path) and row["accept_command"].isprintable()
    echo = "bugrank() { printf '%s\\0' \"$@\"; }; " + row["accept_command"]
    words = os.fsdecode(subprocess.check_output(["bash", "-c", echo], cwd=repo.path)).split("\0")
    assert (words[0], words[2], len(words), words[1][0] != "-") == ("accept", "--reason", 5, True)
    sign_off(repo, words[1], reason="two\nlines\u2028")
    commit_sign_offs(repo)
    assert gate(repo)["passed"]


def test_only_a_whole_change_needs_version_2():
    signed = ENTRY._replace(by="Zoë <zoe@example.com>", at="2024-05-01T10:00:00Z", fingerprints=("ab", "cd"))
    files = with_added(None, [signed])
    assert parse(files) == [signed] and b"\nversion 1\n" in files
    change = ChangeSignOff({"a.py": "ab", "caf\udce9.py": "cd"}, "Read twice", "Ada", "2024-05-02T10:00:00Z")
    both = with_added(files, [change._replace(reason="Read once"), change])
    assert sorted(parse(both), key=len) == [change, signed]
    assert b"\nversion 2\n" in both and b"version 1" not in both
