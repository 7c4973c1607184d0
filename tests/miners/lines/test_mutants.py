"""No mutant of real code passes for a change of form, even under a formatter's run."""

import ast
import random
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from support.edits import judge_edits
from support.repos import Repo

ROOT = Path(__file__).parents[3]
PYTHON = sorted((ROOT / "bugrank/gating").glob("*.py")) + sorted((ROOT / "extractors/form").glob("*.py"))
OTHERS = sorted((ROOT / "bugrank/reports/templates").glob("*.js")) + sorted((ROOT / "fixtures/code").glob("[Cc]art.*"))
MUTANTS_OF_A_KIND = 25
OPERATORS = {" == ": " != ", " < ": " <= ", " > ": " < ", " + ": " - ", " and ": " or ", " && ": " || ", " += ": " -= "}
SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Raise, ast.Continue)


def replacements(text, pattern, replace):
    for found in re.finditer(pattern, text):
        start_of_line = text[: found.start()].rpartition("\n")[2]
        if not re.search(r"""["'`#]|//|^\s*/?\*""", start_of_line):  # not in a comment or a string
            yield text[: found.start()] + replace(found[0]) + text[found.end() :]


def operator(text):
    return replacements(text, "|".join(map(re.escape, OPERATORS)), OPERATORS.get)


def constant(text):
    return replacements(text, r"(?<![\w.])\d+(?![\w.])", lambda number: str(int(number) + 1))


def order(text):
    lines = text.splitlines(keepends=True)
    for block in (
        node.body for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef | ast.For | ast.If)
    ):
        for one, other in pairwise(block):
            if isinstance(one, SIMPLE) and not isinstance(getattr(one, "value", None), ast.Constant):
                start, middle, end = one.lineno - 1, other.lineno - 1, other.end_lineno
                if not isinstance(other, ast.FunctionDef):
                    yield "".join(lines[:start] + lines[middle:end] + lines[start:middle] + lines[end:])


def nesting(text):
    lines = text.splitlines(keepends=True)
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.If | ast.For | ast.While | ast.With) and len(node.body) > 1:
            start, end = node.body[-1].lineno - 1, node.body[-1].end_lineno
            if end == node.end_lineno:
                yield "".join(lines[:start] + [line.removeprefix("    ") for line in lines[start:end]] + lines[end:])


def order_in_braces(text):
    for found in re.finditer(r"(?m)^( {4,})([a-z][^\n{}]*[=(][^\n{}]*;\n)\1([a-z][^\n{}]*[=(][^\n{}]*;\n)", text):
        if found[2] != found[3] and not re.match(r"\w+ \w+\(", found[2]):  # prototypes are definitions
            yield text[: found.start()] + found.expand(r"\1\3\1\2") + text[found.end() :]


def out_of_braces(text):
    for found in re.finditer(r"(?m)^( +)  ([a-z][^\n{}]*;\n)\1\}\n", text):
        yield text[: found.start()] + found.expand(r"\1}\n\1\2") + text[found.end() :]


def sample(paths, mutations):
    """Give some mutants of each kind, as a file's name, its text and the mutant."""
    texts = [(path.name, path.read_text()) for path in paths]
    for mutate in mutations:
        mutants = [(name, text, mutant) for name, text in texts for mutant in mutate(text)]
        yield from random.Random(mutate.__name__).sample(mutants, min(MUTANTS_OF_A_KIND, len(mutants)))


def formatted(texts, folder):
    for number, text in enumerate(texts):
        (folder / f"{number}.py").write_text(text)
    style = ["--line-length", "60", "--config", "format.quote-style='single'"]
    subprocess.run(
        [sys.executable, "-m", "ruff", "format", "-q", "--isolated", "--no-cache", *style, folder], check=True
    )
    return [(folder / f"{number}.py").read_text() for number in range(len(texts))]


def unnoticed(tmp_path, mutants):
    judged = judge_edits(Repo(tmp_path / "repo"), [({name: old}, {name: new}) for name, old, new in mutants])
    return [mutant for mutant, each in zip(mutants, judged, strict=True) if not each.is_change]


@pytest.mark.parametrize("with_formatter", [False, True])
def test_each_mutant_of_python_is_a_change(tmp_path, with_formatter):
    mutants = sample(PYTHON, (operator, constant, order, nesting))
    # Some stand in a docstring.
    mutants = [each for each in mutants if without_docstrings(each[1]) != without_docstrings(each[2])]
    if with_formatter:
        texts = formatted([new for _, _, new in mutants], tmp_path)
        mutants = [(name, old, new) for (name, old, _), new in zip(mutants, texts, strict=True)]
    assert len(mutants) > 3 * MUTANTS_OF_A_KIND
    assert unnoticed(tmp_path, mutants) == []


def without_docstrings(text):
    return re.sub(r'(?s)""".*?"""', "", text)


@pytest.mark.parametrize("with_tabs", [False, True])
def test_each_mutant_of_a_language_with_braces_is_a_change(tmp_path, with_tabs):
    paths = [path for path in OTHERS if path.suffix not in (".py", ".rb")]
    mutants = list(sample(paths, (operator, constant, order_in_braces, out_of_braces)))
    if with_tabs:
        mutants = [(name, old, re.sub(r"(?m)^ +", "\t", new)) for name, old, new in mutants]
    assert len(mutants) > 3 * MUTANTS_OF_A_KIND
    assert unnoticed(tmp_path, mutants) == []


def test_the_formatters_run_alone_is_no_change(tmp_path):
    texts = [path.read_text() for path in PYTHON if path.stat().st_size > 1000]
    runs = [("a.py", old, new) for old, new in zip(texts, formatted(texts, tmp_path), strict=True)]
    assert all(old != new for _, old, new in runs)
    assert len(unnoticed(tmp_path, runs)) == len(runs)
