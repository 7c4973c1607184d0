"""Who wrote each line, against git blame and on the changes that blame gets wrong."""

import random
import re

import numpy as np
import pytest

from bugrank.miners.git.process import Git
from bugrank.miners.lines import diffing, following, passing, writing
from bugrank.study.study import open_study
from support.gating import review
from support.repos import Repo, git, source
from support.tangles import tangled


def authors(folder, **options):
    """The commit that wrote each line of each followed file; None for a comment, "?" where it is unknown."""
    with open_study(folder, **options) as study:
        authorship, history = study.authorship, study.history
        found = {path: authorship.live_lines(path) for path in history.live_files}
        return {
            path: [
                None if not has_code else history.sha(commit) if commit >= 0 else "?"
                for commit, has_code in zip(authorship.authors(lines), authorship.lines.length[lines], strict=True)
            ]
            for path, lines in found.items()
            if lines is not None
        }


def blame(repo, path):
    return re.findall(r"^([0-9a-f]{40}) ", repo.git("blame", "--porcelain", "HEAD", "--", path), re.M)


@pytest.mark.parametrize("seed", range(12))
def test_authors_are_those_of_git_blame(repo, seed):
    tangled(repo, seed)
    assert authors(repo.path) == {path: blame(repo, path) for path in repo.files}


def ledger_bytes(folder, **options):
    with open_study(folder, **options) as study:
        return [values.tobytes() for values in study.authorship.ledger.columns()]


@pytest.mark.parametrize("seed", range(4))
def test_a_resumed_or_a_cut_ledger_equals_a_new_one(repo, seed):
    landings = tangled(repo, seed).git("rev-list", "--first-parent", "HEAD").split()
    for rev in random.Random(seed).sample(landings, 5):
        assert ledger_bytes(repo.path, rev=rev) == ledger_bytes(repo.path, rev=rev, cache=False)


def test_new_commits_cost_only_themselves_and_an_interrupt_loses_one_batch(repo, monkeypatch):
    repo.commit("Start", {"a.py": source("a")})
    for _ in range(30):
        repo.edit("Work", "a.py")
    monkeypatch.setattr(diffing, "_EDITS_IN_BATCH", 10)
    monkeypatch.setattr(diffing, "_FIRST_BATCHES", ())
    read, add = [], following.Follower.add

    def counting(follower, texts):
        job = add(follower, texts)
        read.extend(edit.number for edit in texts.edits)
        if len(read) == 19:
            raise KeyboardInterrupt
        return job

    monkeypatch.setattr(following.Follower, "add", counting)
    with pytest.raises(KeyboardInterrupt):
        authors(repo.path)
    repo.edit("Work", "a.py")
    assert authors(repo.path) == {"a.py": blame(repo, "a.py")}
    assert read == [*range(19), *range(9, 32)]


FUNCTION = "int total(int price, int tax)\n{\n\tint sum = price + tax;\n\treturn round_up(sum);\n}\n"


@pytest.mark.parametrize(
    "files",
    [
        {"a.c": "", "b.c": FUNCTION},
        {"a.c": FUNCTION.replace("\t", "  ").replace(" + ", "+")},
        {"a.c": FUNCTION.replace(")\n{", ") {").replace("price + tax", "price +\n\t\ttax")},
        {"a.c": FUNCTION.replace("tax;\n", "tax; /* why\n  so */\n").replace("\n", "\r\n")},
    ],
)
def test_moves_layout_and_comments_keep_the_author(repo, files):
    wrote = repo.commit("Start", {"a.c": FUNCTION, "b.c": ""})
    repo.commit("Tidy", files)
    assert {sha for lines in authors(repo.path).values() for sha in lines if sha} == {repo.sha(wrote)}


def test_code_that_is_commented_out_is_gone_until_it_comes_back(repo):
    start = repo.commit("Start", {"a.c": FUNCTION + "int other;\n"})
    repo.commit("Hide it", {"a.c": f"/*\n{FUNCTION}*/\nint other;\n"})
    assert authors(repo.path)["a.c"] == [None] * 7 + [repo.sha(start)]
    repo.commit("Bring it back", {"a.c": FUNCTION + "int other;\n"})
    assert authors(repo.path)["a.c"] == [repo.sha(start)] * 6


@pytest.mark.parametrize("between", [b"\0binary", b"x = 1\n" * 400_000], ids=["binary", "huge"])
def test_a_version_that_cannot_be_read_hides_only_what_it_brought(repo, between):
    start = repo.commit("Start", {"a.py": source("a", 3)})
    repo.commit("Break it", {"a.py": between})
    assert authors(repo.path) == {}
    repo.commit("Mend it", {"a.py": source("a", 3) + "new = 1\n"})
    assert authors(repo.path) == {"a.py": [repo.sha(start)] * 3 + ["?"]}


def lose(repo, name):
    lost = repo.git("rev-parse", name)
    (repo.path / ".git/objects" / lost[:2] / lost[2:]).unlink()


def test_a_missing_link_or_picture_costs_no_source_file(repo):
    start = repo.commit("Start", {"src/a.py": source("a", 3), "logo.png": "Picture"})
    (repo.path / "src/link").symlink_to("a.py")
    (repo.path / "src/a.py").write_text(source("a", 4))
    repo.git("add", "src")
    repo.git("commit", "-m", "Add a line and a link")
    lose(repo, "HEAD:logo.png")
    lose(repo, "HEAD:src/link")
    assert authors(repo.path) == {"src/a.py": [repo.sha(start)] * 3 + [repo.git("rev-parse", "HEAD")]}


def test_a_missing_blob_costs_no_other_file(tmp_path):
    repo = Repo(tmp_path / "repo")
    start = repo.commit("Start", {"a.py": source("a", 3), "b.py": source("b", 3)})
    both = repo.edit("Work", "a.py", "b.py")
    last = repo.edit("Work", "a.py", "b.py")
    lose(repo, "HEAD~1:a.py")
    found, old = authors(repo.path), [repo.sha(start)] * 3
    assert found == {"a.py": [*old, "?", "?"], "b.py": [*old, repo.sha(both), repo.sha(last)]}


def test_a_shallow_clone_knows_no_author_at_its_edge(repo, tmp_path):
    repo.commit("Start", {"a.py": source("a", 2)})
    repo.edit("Work", "a.py")
    repo.edit("Work", "a.py")
    git(tmp_path, "clone", "-q", "--depth=2", repo.path.as_uri(), "shallow")
    assert authors(tmp_path / "shallow") == {"a.py": ["?", "?", "?", repo.sha()]}


def test_a_missing_blob_of_a_file_that_is_not_followed_does_not_cost_a_rename_its_authors(repo):
    start = repo.commit("Start", {"a.py": source("a", 20), "notes.txt": source("old notes")})
    moved = repo.commit("Move", {"a.py": None, "b.py": source("a", 21), "notes.txt": None, "new.txt": source("notes")})
    lose(repo, "HEAD:new.txt")
    assert authors(repo.path) == {"b.py": [repo.sha(start)] * 20 + [repo.sha(moved)]}


@pytest.mark.parametrize("folder", ["src", "a [b]*", 'caf\udce9 "x"\\'])
def test_git_diffs_the_followed_files_and_no_others(repo, monkeypatch, folder):
    followed = [f"{folder}/deep/a.py", f"{folder}/b?.py", "top.py"]
    others = [f"{folder}/tests/test_a.py", f"{folder}/b1.txt", "top.txt"]
    repo.edit("Start", *followed, *others)
    repo.edit("Work", *followed, *others)
    with open_study(repo.path) as study:
        assert study.history.roles.size
        run, outputs = Git.run, []
        monkeypatch.setattr(Git, "run", lambda *words, **options: outputs.append(run(*words, **options)) or outputs[-1])
        assert study.authorship.line_count == 22 * len(followed)
    assert b"".join(outputs).count(b"\n@@ ") == 2 * len(followed)


def test_a_merge_writes_only_the_lines_that_neither_side_had(repo):
    def block(name):
        return f"int {name}(void)\n{{\n\treturn {name}_value;\n}}\n"

    start = repo.commit("Start", {"a.c": block("first")})
    repo.switch("topic")
    theirs = repo.commit("Add one", {"a.c": block("first") + block("theirs")})
    repo.switch("main")
    ours = repo.commit("Add another", {"a.c": block("first") + block("ours")})
    merge = repo.merge("topic", files={"a.c": block("first") + block("ours") + "int both;\n" + block("theirs")})
    expected = [start] * 4 + [ours] * 4 + [merge] + [theirs] * 4
    assert authors(repo.path) == {"a.c": list(map(repo.sha, expected))}

    merged = repo.files["a.c"]
    repo.commit("Try another way", {"a.c": block("other")})
    repo.commit("Go back to what was merged", {"a.c": merged})
    with open_study(repo.path, cache=False) as study:
        ledger = study.authorship.ledger
        ledger.cut(len(ledger.version_after) - 2)
    assert [values.tobytes() for values in ledger.columns()] == ledger_bytes(
        repo.path, rev=repo.sha(merge), cache=False
    )


def test_a_line_keeps_its_author_through_several_moves_in_one_batch(repo):
    wrote = repo.commit("Start", {"a.c": FUNCTION, "b.c": "int b;\n", "c.c": "int c;\n"})
    repo.commit("Move", {"a.c": "", "b.c": "int b;\n" + FUNCTION})
    repo.commit("Move again", {"b.c": "int b;\n", "c.c": "int c;\n" + FUNCTION})
    repo.commit("Indent", {"c.c": "int c;\n" + FUNCTION.replace("\t", "    ")})
    assert authors(repo.path)["c.c"] == [repo.sha(wrote)] * 6


@pytest.mark.parametrize("seed", range(3))
def test_the_size_of_a_batch_changes_no_answer(repo, monkeypatch, seed):
    whole = ledger_bytes(tangled(repo, seed).path, cache=False)
    monkeypatch.setattr(diffing, "_EDITS_IN_BATCH", 3)
    assert ledger_bytes(repo.path, cache=False) == whole


def test_workers_change_no_answer(repo, monkeypatch):
    alone = ledger_bytes(tangled(repo, 0).path, cache=False)
    monkeypatch.setattr(diffing, "_EDITS_IN_BATCH", 10)
    monkeypatch.setattr(passing, "_EDITS_WORTH_WORKERS", 0)
    monkeypatch.setenv("BUGRANK_CORES", "3")
    assert ledger_bytes(repo.path, cache=False) == alone


@pytest.mark.parametrize("start", [3, 31, 32, 33, 70])
def test_a_rewritten_line_knows_how_much_of_its_ends_stayed(repo, start):
    repo.commit("Start", {"a.c": f"other();\n{'a' * start}+{'z' * 40};\n"})
    repo.commit("Mend", {"a.c": f"{'a' * start}-1-{'z' * 40};\n"})
    with open_study(repo.path) as study:
        found = [getattr(study.authorship.lines, name)[-1] for name in ("replaced", "kept_start", "kept_end")]
    assert found == [1, start, 41]


OTHER = "int other(void)\n{\n\treturn 1;\n}\n"


@pytest.mark.parametrize(
    ("removed", "restored"),
    [
        ({"a.c": None}, {"a.c": OTHER + FUNCTION}),
        ({"a.c": None}, {"moved.c": OTHER + FUNCTION}),
        ({"a.c": OTHER}, {"a.c": OTHER + FUNCTION}),
        ({"a.c": OTHER + FUNCTION.replace(" + ", " - ")}, {"a.c": OTHER + FUNCTION}),
    ],
    ids=["file", "file under another name", "removal", "rewrite"],
)
def test_code_that_is_restored_keeps_its_author_and_is_a_change(repo, removed, restored):
    wrote = repo.commit("Start", {"a.c": "\n" * 40 + OTHER + FUNCTION, "b.c": "int b;\n"})
    repo.commit("Remove", {path: text and "\n" * 40 + text for path, text in removed.items()})
    repo.commit("Work", {"b.c": "int c;\n"})
    repo.commit("Restore", {path: "\n" * 40 + text for path, text in restored.items()})
    assert set(authors(repo.path)[next(iter(restored))]) == {None, repo.sha(wrote)}
    assert review(repo, "HEAD~1")["size"]["added"] > 0


def test_a_file_that_is_restored_with_an_edit_has_two_authors(repo):
    wrote = repo.commit("Start", {"a.py": source("a"), "b.py": source("b")})
    repo.commit("Remove", {"a.py": None})
    restored = repo.commit("Restore", {"a.py": source("a") + "new = 1\n"})
    assert authors(repo.path)["a.py"] == [repo.sha(wrote)] * 20 + [repo.sha(restored)]


def test_a_revert_of_a_revert_leaves_the_line_to_its_writer(repo):
    repo.commit("Start", {"a.c": FUNCTION + OTHER})
    wrote = repo.commit(
        "Add a check", {"a.c": (checked := FUNCTION.replace("tax;\n", "tax;\n\tcheck(sum);\n") + OTHER)}
    )
    repo.commit("Revert", {"a.c": FUNCTION + OTHER})
    repo.commit("Work", {"a.c": FUNCTION + OTHER.replace("1", "2")})
    repo.commit("Reapply", {"a.c": checked.replace("1", "2")})
    assert authors(repo.path)["a.c"][3] == repo.sha(wrote)


def test_a_short_line_that_turns_up_elsewhere_is_new(repo):
    repo.commit("Start", {"a.py": "count = 0\n" + source("a")})
    repo.commit("Remove", {"a.py": source("a")})
    added = repo.commit("Add", {"a.py": source("a") + "count = 0\n"})
    assert authors(repo.path)["a.py"][-1] == repo.sha(added)


def test_a_merge_that_reorders_a_file_looks_at_each_line_a_few_times():
    class Counted(int):
        __hash__ = int.__hash__
        comparisons = 0

        def __eq__(self, other):
            Counted.comparisons += 1
            return int(self) == int(other)

    size = 14_000
    marks = list(map(Counted, random.Random(0).sample(range(size), size)))
    older = writing._Source(np.arange(size), list(map(Counted, range(size))))
    found = []
    while len(found) < size:
        count, start = older.longest_run(marks, len(found))
        found += older.take(start, count)
    assert Counted.comparisons < 10 * size and found == marks
