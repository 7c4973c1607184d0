"""Which class or function a fix marks, and how a unit keeps its past."""

import json

import numpy as np
import pytest

from bugrank.evaluation.replay import replay
from bugrank.ranking.ranker import rank
from bugrank.study.study import open_study
from support.programs import as_class, extend, function
from support.repos import source

FIX = "fix: wrong result"
A, B = "src/a.py", "src/b.py"


def fixes(repo, kind="function"):
    """How many fixes each of today's units has had."""
    with open_study(repo.path) as study:
        ranking = rank(study.level(kind))
        changes = ranking.level.timeline.changes
        counts = np.bincount(changes.unit[changes.fix >= 0], minlength=ranking.level.timeline.unit_count)
        found = {
            f"{p.path}::{p.name}": int(counts[u]) for p, u in zip(ranking.places, ranking.today.units, strict=True)
        }
        assert len(found) == len(ranking.places)
        return found


@pytest.fixture
def fixed_once(repo):
    repo.commit("Start", {A: function("load") + function("save"), B: function("other")})
    extend(repo, FIX, A, "load")
    return repo


def test_a_fix_marks_the_function_that_it_changed_and_not_one_that_it_shifted(fixed_once):
    assert fixes(fixed_once) == {f"{A}::load": 1, f"{A}::save": 0, f"{B}::other": 0}


def test_a_fix_that_only_removes_a_line_counts(repo):
    repo.commit("Start", {A: function("load", extra="    x += 1\n") + function("save")})
    repo.commit(FIX, {A: function("load") + function("save")})
    assert fixes(repo) == {f"{A}::load": 1, f"{A}::save": 0}


def test_a_fix_does_not_mark_what_it_creates(fixed_once):
    fixed_once.commit(FIX, {B: function("other") + function("helper")})
    assert fixes(fixed_once)[f"{B}::helper"] == 0


PYTHON = "def f(x):\n    if x:\n        g(x, 'a b')\n    h(x)\n"
JAVA = 'class K {\n  int f(int x) {\n    return g(x, "a b");\n  }\n}\n'


@pytest.mark.parametrize(
    ("path", "before", "after", "marked"),
    [
        (A, PYTHON, PYTHON.replace("    if x:", '    """Why."""\n    # note\n\n    if x:  # more'), 0),
        (A, PYTHON, PYTHON.replace("    ", "\t").replace("\n", "\r\n"), 0),
        (A, PYTHON, PYTHON.replace("g(x, 'a b')", "g(\n            x,\n            'a b'\n        )"), 0),
        (A, PYTHON, PYTHON.replace("    h(x)", "        h(x)"), 1),
        (A, PYTHON, PYTHON.replace("a b", "ab"), 1),
        (A, PYTHON, PYTHON.replace("a b", "a b # c"), 1),
        ("src/K.java", JAVA, JAVA.replace(") {\n", ")\n  { /* why\n  */\n"), 0),
        ("src/K.java", JAVA, JAVA.replace("a b", "a  b"), 1),
        ("src/K.java", JAVA, JAVA.replace("int x", "long x"), 1),
    ],
)
def test_comments_and_layout_mark_nothing(repo, path, before, after, marked):
    repo.commit("Start", {path: before})
    repo.commit(FIX, {path: after})
    assert list(fixes(repo).values()) == [marked]


def test_only_the_innermost_unit_is_marked(repo):
    inner = as_class("Inner", function("deep"))
    repo.commit(
        "Start", {A: as_class("Outer", inner, function("plain")), B: "def outer(x):\n" + inner.partition("\n")[2]}
    )
    extend(repo, FIX, A, "deep")
    extend(repo, FIX, B, "deep")
    assert fixes(repo, "class") == {f"{A}::Outer": 0, f"{A}::Outer.Inner": 1}
    assert {name for name, count in fixes(repo).items() if count} == {f"{A}::Outer.Inner.deep", f"{B}::outer.deep"}


def test_a_go_type_holds_its_methods_and_rust_tests_are_left_out(repo):
    go = "package p\n\ntype S struct{}\n\nfunc free() int {\n\treturn 1\n}\n\nfunc (s *S) Get() int {\n\treturn 2\n}\n"
    rust = "struct R;\nimpl R {\n    fn get() {}\n}\n#[cfg(test)]\nmod tests {\n    fn check() {}\n}\n"
    repo.commit("Start", {"p/s.go": go, "src/r.rs": rust})
    repo.commit(FIX, {"p/s.go": go.replace("1", "3")})
    repo.commit(FIX, {"p/s.go": go.replace("1", "3").replace("2", "4")})
    assert fixes(repo, "class") == {"p/s.go::S": 1, "src/r.rs::R": 0}
    assert fixes(repo) == {"p/s.go::free": 1, "p/s.go::S.Get": 1, "src/r.rs::R.get": 0}


def test_a_unit_keeps_its_fixes_when_its_file_is_renamed(fixed_once):
    fixed_once.rename(A, "lib/new.py")
    assert fixes(fixed_once) == {"lib/new.py::load": 1, "lib/new.py::save": 0, f"{B}::other": 0}


@pytest.mark.parametrize("edit", ["", "    x = tidy(x)\n"])
def test_a_unit_keeps_its_fixes_when_it_is_renamed(fixed_once, edit):
    renamed = fixed_once.files[A].replace("def load(x):\n", f"def read(x):\n{edit}")
    fixed_once.commit("Rename", {A: renamed})
    assert fixes(fixed_once) == {f"{A}::read": 1, f"{A}::save": 0, f"{B}::other": 0}


@pytest.mark.parametrize("edit", ["", "    x = tidy(x)\n"])
def test_a_unit_keeps_its_fixes_when_it_moves_into_a_class_in_another_file(fixed_once, edit):
    load = fixed_once.files[A].removesuffix(function("save")).replace(":\n", f":\n{edit}")
    fixed_once.commit("Move", {A: function("save"), B: function("other") + as_class("Store", load)})
    assert fixes(fixed_once) == {f"{A}::save": 0, f"{B}::other": 0, f"{B}::Store.load": 1}


def test_an_unrelated_replacement_and_a_later_namesake_start_afresh(fixed_once):
    fixed_once.commit("Replace", {A: function("fetch") + function("save")})
    assert fixes(fixed_once)[f"{A}::fetch"] == 0
    fixed_once.commit("Add", {A: fixed_once.files[A] + function("load", "another")})
    assert fixes(fixed_once)[f"{A}::load"] == 0


@pytest.mark.parametrize("edit", ["", "    prepare(x);\n"])
def test_an_added_overload_does_not_take_the_fixes(repo, edit):
    first = "  int f(int x) {\n    validate(x);\n    return compute(x, 1);\n  }\n"
    second = "  int f(String s) {\n    return parse(s);\n  }\n"
    repo.commit("Start", {"K.java": f"class K {{\n{first.replace('1', '0')}}}\n"})
    repo.commit(FIX, {"K.java": f"class K {{\n{first}}}\n"})
    repo.commit("Overload", {"K.java": "class K {\n" + second + first.replace("{\n", "{\n" + edit) + "}\n"})
    assert fixes(repo) == {"K.java::K.f(int)": 1, "K.java::K.f(String)": 0}


def test_a_merged_fix_counts_once_and_an_unmerged_one_never(fixed_once):
    fixed_once.switch("topic")
    extend(fixed_once, "wip", A, "save")
    extend(fixed_once, "wip", A, "save")
    fixed_once.switch("main")
    fixed_once.merge("topic", "Merge: fixes #1, a crash")
    fixed_once.switch("never")
    extend(fixed_once, FIX, B, "other")
    fixed_once.switch("main")
    assert fixes(fixed_once) == {f"{A}::load": 1, f"{A}::save": 1, f"{B}::other": 0}


def test_a_branch_fix_follows_a_rename_on_the_main_line(fixed_once):
    fixed_once.switch("topic")
    extend(fixed_once, FIX, A, "load")
    both = fixed_once.files[A].replace("def load", "def read")
    fixed_once.switch("main")
    fixed_once.commit("Rename", {A: fixed_once.files[A].replace("def load", "def read")})
    fixed_once.merge("topic", files={A: both})
    assert fixes(fixed_once)[f"{A}::read"] == 2


def test_a_branch_can_rename_a_unit_and_then_rewrite_it(fixed_once):
    fixed_once.switch("topic")
    fixed_once.commit("Rename", {A: fixed_once.files[A].replace("def load", "def read")})
    fixed_once.commit("Rewrite", {A: function("read", "new") + function("save")})
    fixed_once.switch("main")
    fixed_once.merge("topic")
    assert fixes(fixed_once)[f"{A}::read"] == 1


def test_bots_and_sweeping_fixes_mark_nothing(repo):
    paths = [f"src/m{number}.py" for number in range(11)]
    repo.commit("Start", {path: function("f", path) for path in paths})
    repo.commit(FIX, {path: function("f", path, extra="    x += 1\n") for path in paths})
    extend(repo, FIX, paths[0], "f", author="dependabot[bot] <support@github.com>")
    assert set(fixes(repo).values()) == {0}


def test_units_outlive_a_version_that_cannot_be_parsed(fixed_once):
    good = fixed_once.files[A]
    fixed_once.commit("Break", {A: b"\0\1\2" * 100})
    assert fixes(fixed_once) == {f"{B}::other": 0}
    fixed_once.commit(FIX, {A: good.replace("return x", "return -x")})
    assert fixes(fixed_once) == {f"{A}::load": 1, f"{A}::save": 0, f"{B}::other": 0}


def test_deleted_files_and_tests_are_not_ranked(fixed_once):
    fixed_once.commit("Add", {"src/c.py": function("third") + source("c"), "tests/test_a.py": function("test_a")})
    fixed_once.rename(B, "tests/b.py")
    fixed_once.commit("Drop", {A: None})
    assert fixes(fixed_once) == {"src/c.py::third": 0}


@pytest.mark.parametrize("path", ['src/é "q" => \n.py', "src/caf\udce9.py"])
def test_odd_paths(repo, path):
    repo.commit("Start", {path: function("load")})
    extend(repo, FIX, path, "load")
    assert fixes(repo) == {f"{path}::load": 1}


def test_a_fix_that_only_renames_a_unit_does_not_mark_it(fixed_once):
    fixed_once.commit(FIX, {A: fixed_once.files[A].replace("def save", "def write")})
    assert fixes(fixed_once)[f"{A}::write"] == 0


def test_a_unit_that_is_rewritten_under_its_name_keeps_its_fixes(fixed_once):
    rewritten = function("load", "anew").replace("def load(x)", "def load(x, strict)")
    fixed_once.commit("Rewrite", {A: rewritten + function("save")})
    assert fixes(fixed_once)[f"{A}::load"] == 1


def test_a_deleted_neighbour_leaves_no_fixes_behind(fixed_once):
    fixed_once.commit("Add", {A: function("first") + fixed_once.files[A]})
    fixed_once.commit(FIX, {A: function("first") + function("save")})
    assert fixes(fixed_once) == {f"{A}::first": 0, f"{A}::save": 0, f"{B}::other": 0}


def test_a_fix_at_the_end_of_a_unit_marks_it_and_not_the_next(repo):
    repo.commit("Start", {A: "def load(x):\n    read(x)\n    close(x)\ndef save(x):\n    write(x)\n"})
    repo.commit(FIX, {A: repo.files[A].replace("    close(x)\n", "")})
    assert fixes(repo) == {f"{A}::load": 1, f"{A}::save": 0}


def notebook(code, output=""):
    cell = {"cell_type": "code", "outputs": [{"text": output.splitlines()}], "source": code.splitlines(keepends=True)}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)


@pytest.mark.parametrize(
    ("path", "written"),
    [("src/n.ipynb", notebook), ("src/wide.py", lambda code: code.encode("utf-16"))],
)
def test_files_that_git_cannot_diff_by_their_code(repo, path, written):
    repo.commit("Start", {path: written(function("load") + function("save"))})
    repo.commit(FIX, {path: written(function("load") + function("save", extra="    x += 1\n"))})
    assert fixes(repo) == {f"{path}::load": 0, f"{path}::save": 1}


def test_a_notebooks_output_marks_nothing(repo):
    repo.commit("Start", {"n.ipynb": notebook(function("load"))})
    repo.commit(FIX, {"n.ipynb": notebook(function("load", extra="    x += 1\n"))})
    repo.commit(FIX, {"n.ipynb": notebook(function("load", extra="    x += 1\n"), output="a\nb\n")})
    assert fixes(repo) == {"n.ipynb::load": 1}


def test_a_components_script_is_followed(repo):
    script = "function load(x) {\n  return read(x)\n}\nfunction save(x) {\n  return write(x)\n}\n"
    repo.commit("Start", {"src/K.vue": f"<template>\n<p>It's here</p>\n</template>\n<script>\n{script}</script>\n"})
    repo.commit(FIX, {"src/K.vue": repo.files["src/K.vue"].replace("write(x)", "write(x, 1)")})
    assert fixes(repo) == {"src/K.vue::load": 0, "src/K.vue::save": 1}


def test_a_file_that_lay_unchanged_for_years_is_followed_both_ways(repo):
    repo.commit("Start", {A: function("load") + function("save"), B: function("other")})
    cutoff = extend(repo, "Extend", B, "other", days=2000)
    repo.commit(FIX, {A: function("new") + function("load") + function("save", extra="    x += 1\n")}, days=30)
    assert fixes(repo) == {f"{A}::new": 0, f"{A}::load": 0, f"{A}::save": 1, f"{B}::other": 0}
    with open_study(repo.path) as study:
        replayed = replay(study.level("function"), study.history.branch_point(repo.sha(cutoff)))
        assert [replayed.ranking.places[unit].name for unit in replayed.rows[replayed.buggy]] == ["save"]
