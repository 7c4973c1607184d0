import os

import pytest

from bugrank.commands.explain import explain_document
from bugrank.study.study import open_study
from support.cli import run_json, spawn
from support.repos import Repo, git, source

PATH = "src/cart.py"


def put(repo, message, lines, path=PATH):
    """Replace some lines, by their index."""
    text = repo.files[path].split("\n")
    return repo.commit(message, {path: "\n".join(lines.get(at, line) for at, line in enumerate(text))})


def bug_and_fix(repo, path=PATH):
    repo.commit("Start", {path: source(path)})
    bug = put(repo, "Add discounts", {3: "total = price + discount"}, path)
    put(repo, "Add taxes", {12: "tax = 20"}, path)
    return bug, put(repo, "fix: wrong total", {3: "total = price - discount"}, path)


def explain(folder, path=PATH, **options):
    with open_study(folder, **options) as study:
        return explain_document(study, path)


def blamed(document):
    return {row["fix"]: {c["sha"]: c["lines"] for c in row["introduced_by"]} for row in document["origins"]}


@pytest.mark.parametrize("path", [PATH, "-a b/x..y.py", 'new\nline "é".py', "caf\udce9.py", ":(top)[a]*.py"])
def test_a_fix_is_traced_to_the_commit_that_wrote_its_line(repo, path):
    bug, fix = bug_and_fix(repo, path)
    assert blamed(explain(repo.path, path)) == {repo.sha(fix): {repo.sha(bug): 1}}


@pytest.mark.parametrize("options", [["--object-format=sha256"], ["--bare"]])
def test_other_kinds_of_repository(tmp_path, options):
    repo = Repo(tmp_path / 'odd: "$HOME"\n#é', "main", *options)
    bug, fix = bug_and_fix(repo)
    (repo.path / "config").unlink(missing_ok=True)
    assert blamed(explain(repo.path)) == {repo.sha(fix): {repo.sha(bug): 1}}


def test_white_space_comments_and_ignored_commits_take_no_blame(repo):
    repo.commit("Start", {PATH: source(PATH)})
    bug = put(repo, "Add discounts", {3: "total = price + 'discount'"})
    put(repo, "Comment", {8: "# the total"})
    put(repo, "Indent", {3: "total  =  price + 'discount'"})
    style = put(repo, "Respell", {3: "total  =  price + str('discount')"})
    respaced = repo.files[PATH].split("\n")[15].replace(" ", "")
    fix = put(repo, "fix: wrong total", {3: "total = price - discount", 8: "# the sum", 15: respaced})
    listed = f"\ufeff# style\r\n{repo.sha(style).upper()}  # quotes\r\nnonsense\r\n{'1' * 40}\r\n"
    repo.commit("Ignore it", {".git-blame-ignore-revs": listed})
    assert blamed(explain(repo.path)) == {repo.sha(fix): {repo.sha(bug): 1}}
    assert blamed(explain(repo.path, rev="HEAD~1")) == {repo.sha(fix): {repo.sha(style): 1}}


def test_macros_and_pointers_are_code(repo):
    repo.commit("Start", {"a.c": source("a")})
    bug = put(repo, "Add a buffer", {3: "#define SIZE 8", 9: "*end = 1;"}, "a.c")
    fix = put(repo, "fix: overflow", {3: "#define SIZE 9", 9: "*end = 0;"}, "a.c")
    assert blamed(explain(repo.path, "a.c")) == {repo.sha(fix): {repo.sha(bug): 2}}


def test_renames_and_a_merge_that_is_the_fix(repo):
    repo.commit("Start", {"old.py": source(PATH)})
    bug = put(repo, "Add discounts", {3: "total = 1"}, "old.py")
    repo.rename("old.py", "middle.py")
    repo.switch("topic")
    put(repo, "wip", {3: "total = 2"}, "middle.py")
    put(repo, "wip", {3: "total = 3"}, "middle.py")
    repo.switch("main")
    fix = repo.merge("topic", "Fixes #1")
    repo.rename("middle.py", PATH)
    assert blamed(explain(repo.path)) == {repo.sha(fix): {repo.sha(bug): 1}}


def test_every_fix_is_traced_and_one_that_only_adds_has_a_cause(repo):
    start = repo.commit("Start", {PATH: source(PATH, 300)})
    fixes = [put(repo, "fix: crash", {line: f"mended = {line}"}) for line in range(5)]
    wide = put(repo, "fix: every crash", {line: f"mended = {line}" for line in range(5, 290)})
    added = repo.edit("fix: missing check", PATH)
    document, wrote = explain(repo.path), repo.sha(start)
    expected = {repo.sha(fix): {wrote: 1} for fix in fixes} | {repo.sha(wide): {wrote: 285}, repo.sha(added): {}}
    assert blamed(document) == expected
    assert document["origins"][0]["note"] == "no line of code was changed or removed"
    assert document["origins"][0]["cause"]["sha"] == wrote


def test_a_shallow_clone_does_not_blame_its_oldest_commit(repo, tmp_path):
    _, fix = bug_and_fix(repo)
    git(tmp_path, "clone", "-q", "--depth=2", repo.path.as_uri(), "shallow")
    document = explain(tmp_path / "shallow")
    assert blamed(document) == {repo.sha(fix): {}}
    assert any("could not be traced in full, as the clone is shallow" in text for text in document["warnings"])


@pytest.mark.parametrize("fetched", [[], ["HEAD", "HEAD~1"]])
def test_a_partial_clone_answers_and_fetches_nothing(repo, tmp_path, fetched):
    _, fix = bug_and_fix(repo)
    repo.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--bare", "--filter=blob:none", repo.path.as_uri(), "partial")
    for revision in fetched:
        git(
            tmp_path / "partial",
            "hash-object",
            "-w",
            "--stdin",
            stdin=(repo.git("show", f"{revision}:{PATH}") + "\n").encode(),
        )
    before = contents(tmp_path / "partial")
    document = explain(tmp_path / "partial")
    assert [row["sha"] for row in document["fixes"]] == [repo.sha(fix)]
    assert any("could not be traced in full, as the clone lacks" in text for text in document["warnings"])
    assert contents(tmp_path / "partial") == before


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def test_no_config_or_variable_reaches_the_tracing_and_nothing_is_changed(repo, tmp_path):
    bug, fix = bug_and_fix(repo)
    repo.commit("Add attributes", {".gitattributes": "*.py diff=mine\n"})
    (ignore := tmp_path / "ignore").write_text(repo.sha(bug))
    ran, home, scratch = tmp_path / "ran", tmp_path / "home", tmp_path / "scratch"
    settings = f'[blame]\nignoreRevsFile={ignore}\n[diff "mine"]\ntextconv=touch {ran}\n[color]\nui=always\n'
    home.mkdir(), scratch.mkdir()
    (home / ".gitconfig").write_text(settings)
    with (repo.path / ".git/config").open("a") as config:
        config.write(settings)
    other = Repo(tmp_path / "other").path
    variables = {"HOME": home, "TMPDIR": scratch, "GIT_DIR": other / ".git", "GIT_EXTERNAL_DIFF": f"touch {ran}"}
    variables |= {"GIT_CONFIG_COUNT": 1, "GIT_CONFIG_KEY_0": "blame.ignoreRevsFile", "GIT_CONFIG_VALUE_0": ignore}
    environment = {name: str(value) for name, value in variables.items()}
    before = contents(repo.path), contents(other)
    document = run_json("explain", PATH, cwd=repo.path, env=environment, via=spawn)
    assert blamed(document) == {repo.sha(fix): {repo.sha(bug): 1}}
    assert (contents(repo.path), contents(other)) == before
    assert not ran.exists()
    assert os.listdir(scratch) == []


def test_a_fix_that_only_nests_a_statement_anew_changes_code(repo):
    text = "def total(items):\n    for item in items:\n        add_to_cart(item)\n%s    return cart_total()\n"
    bug = repo.commit("Start", {PATH: text % "    "})
    fix = repo.commit("fix: only the first item counts", {PATH: text % ""})
    document = explain(repo.path)
    assert blamed(document) == {repo.sha(fix): {repo.sha(bug): 1}}
    assert repo.sha(fix)[:10] in document["functions"][0]["reasons"][0]
