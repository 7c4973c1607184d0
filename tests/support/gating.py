"""A released project, and `review`, `gate` and `accept` run on it in this process."""

import shlex

from bugrank.commands.accept import accept_change
from bugrank.commands.gate import gate_document
from bugrank.commands.review import review_document
from bugrank.gating.signoffs import FILE
from bugrank.study.study import open_study
from support.cli import run
from support.repos import grow, source

ENGINE, PARSER, PARSER_TEST = "src/engine.py", "src/parser.py", "tests/test_parser.py"
CART, STEPS = "src/cart.py", "src/steps.py"
START = "def total(items):\n    if items:\n        return add(items)\n    return 0\n\n\n" + source("cart")


def module(name, functions=40):
    """Python with three lines and one condition for each function. Forty are riskier than any change of the shop."""
    return "".join(
        f"def {name}_{n}(value):\n    if value > {n}:\n        return {name}(value, {n})\n" for n in range(functions)
    )


def released(repo, files=None):
    """Tagged v1.0.0, after changes of many sizes."""
    grow(repo, 30, days=10)
    for number in range(12):
        repo.commit("Add a part", {f"src/part_{number}.py": module(f"part_{number}", 1 + number // 2)}, days=10)
    repo.commit("Add a cart", {CART: START} | (files or {}))
    repo.tag("v1.0.0")
    return repo


def add_module(repo, path=STEPS, files=None, **options):
    """Commit enough code at the end of a file to block, and any other files. Gives the commit's id."""
    code = repo.files.get(path, "") + module(f"added_{len(repo.files.get(path, ''))}")
    return repo.sha(repo.commit("Add code", {path: code} | (files or {}), **options))


def commit_all(repo):
    """Commit the work tree with git itself. `repo.commit` does not know of the result."""
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Work")


def gate(repo, base=None, *, rev=None, folder="", **options):
    with open_study(getattr(repo, "path", repo) / folder, "gate", rev=rev) as study:
        return gate_document(study, base, **options)


def review(repo, base=None, *, rev=None, folder="", **options):
    with open_study(getattr(repo, "path", repo) / folder, "review", rev=rev) as study:
        return review_document(study, base, **options)


def outcome(document):
    """The ids of the changes that block, and what cleared the others."""
    return [row["sha"] for row in document["blocking"]], [row["by"] for row in document["cleared"]]


def files_to_read(document):
    """The files in which the blocking changes have their first places."""
    return sorted({place["path"] for row in document["blocking"] for place in row["places"]})


def accept(repo, base=None, *, rev=None, reason="Read with Bob", **which):
    """Write a sign-off, and leave it uncommitted. Gives the warnings."""
    with open_study(getattr(repo, "path", repo), "accept", rev=rev) as study:
        return accept_change(study, reason, base, **which).warnings


def sign_off(repo, base=None, rev=None):
    """Sign off the current branch, and commit that."""
    repo.git("checkout", "-q", repo.branch)
    accept(repo, base, rev=rev)
    repo.commit("Sign off", {FILE: (repo.path / FILE).read_bytes()})


def sign_off_as_printed(repo, row):
    """Run a blocking row's command with a real reason, and commit the result."""
    done = run(*shlex.split(row["accept_command"])[1:-1], "Read twice", cwd=repo.path)
    assert done.returncode == 0, done.stderr
    repo.commit("Sign off", {FILE: (repo.path / FILE).read_bytes()})
