import json
import pkgutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bugrank
from support import reported
from support.cli import run

FOLDERS = ["src/net", "src/util"]


@pytest.mark.parametrize("exclude", [[*map(Path, FOLDERS)], set(FOLDERS), np.array(FOLDERS), pd.Series(FOLDERS)])
def test_values_as_programs_hold_them(project, exclude):
    expected = bugrank.scan(project, top=3, horizon=90, exclude=FOLDERS).document
    assert expected["ranked"] == 11
    assert bugrank.scan(project, top=np.int64(3), horizon=np.int32(90), exclude=exclude).document == expected


def test_a_path_from_home(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.parent))
    assert len(bugrank.scan(f"~/{project.name}").files) == 30


@pytest.mark.parametrize("wrong", [{"repo": None}, {"rev": 3}, {"issues": [3]}, {"include": 1}, {"top": 2.5}])
def test_a_wrong_type_is_named(project, wrong):
    with pytest.raises(bugrank.BugrankError, match=f"^{next(iter(wrong))} is "):
        bugrank.backtest(**{"repo": project} | wrong)


def test_completion_offers_the_public_names():
    assert {"scan", "backtest", "gate", "explain", "BugrankError"} <= set(dir(bugrank))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = reported.released(tmp_path_factory.mktemp("shop"))
    repo.git("remote", "add", "origin", "https://github.com/team/shop")
    return repo.path


@pytest.mark.parametrize(
    ("command", "options", "table"),
    [
        ("gate", {"base": "v1.0", "top": 3}, "blocking"),
        ("review", {"base": "v1.0", "budget": 30}, "places"),
        ("causes", {"top": 3}, "fixes"),
        ("files", {"rev": "v1.0"}, "files"),
        ("commits", {"rev": "v1.0"}, "commits"),
        ("metrics", {"top": 3}, "files"),
        ("dataset", {"horizon": 90}, "samples"),
    ],
)
def test_a_function_gives_its_commands_document(shop, command, options, table):
    result = getattr(bugrank, command)(shop, **options)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    printed = run(command, shop, *flags, "--format", "json").stdout
    assert result.render("json") == printed
    rows = json.loads(printed)[table]
    assert rows and list(getattr(result, table).columns) == list(rows[0]) and len(getattr(result, table)) == len(rows)
    assert f"<code>.{table}</code>" in result._repr_html_()


def test_a_gate_is_true_if_it_passed(shop):
    assert not bugrank.gate(shop)
    passed = bugrank.gate(shop, base="v1.0", policy="notes")
    assert passed and passed.blocking.path.tolist() == []


def test_a_review_has_its_tables_even_when_they_are_empty(shop):
    release, nothing = bugrank.review(shop, all=True), bugrank.review(shop, staged=True)
    left = release.changes[release.changes.cleared_by != "gone"]
    assert release.expected_bugs == pytest.approx(left.probability.sum(), abs=0.051)
    assert "Parser.parse" in set(release.places.name) and "tests/test_parser.py" in set(release.tests.path)
    assert f'/blob/{release.revision}/src/parser.py#L7-L18"' in release._repr_html_()
    assert nothing.probability == 0 and "No product code changed" in nothing._repr_html_()
    for table in ("places", "changes", "commits", "tests", "reviewers"):
        assert set(getattr(nothing, table).columns) == set(getattr(release, table).columns)


def test_a_notebook_has_no_links_to_uncommitted_lines(repo):
    repo.commit("Start", {"parser.py": reported.code(0)})
    repo.git("remote", "add", "origin", "https://github.com/team/shop")
    (repo.path / "parser.py").write_text(reported.code(1))
    shown = bugrank.review(repo.path, worktree=True)._repr_html_()
    assert "Parser.parse" in shown and "/blob/" not in shown


def test_causes_are_those_of_every_fix(shop):
    found = bugrank.causes(shop)
    assert len(found.fixes) == found.summary["fixes"] > 20
    cause = found.causes.set_index("fix").loc[found.fixes.sha[0]]
    assert (found.fixes.subject[0], cause.subject) == ("fix: crash in the parser 8", "fix: crash in the parser 7")
    assert bugrank.causes(shop, fix="HEAD").causes.sha.tolist() == [cause.sha]


def test_the_function_gate_and_the_gates_package_do_not_hide_each_other():
    program = "import bugrank.gating.policy as policy, bugrank; print(policy.Policy.name, bugrank.gate.__module__)"
    assert (
        subprocess.check_output([sys.executable, "-P", "-c", program], text=True) == "changes bugrank.api.functions\n"
    )
    assert not {module.name for module in pkgutil.iter_modules(bugrank.__path__)} & set(bugrank.__all__)


def test_explain_agrees_with_the_scan_and_leads_to_the_code(shop):
    scan, file = bugrank.scan(shop), bugrank.explain(Path("src/parser.py"), shop)
    row = scan.files.set_index("path").loc[file.path]
    assert (file.rank, file.probability, file.reasons) == (row["rank"], row.probability, row.reasons)
    assert file.fixes.subject[0] == "fix: crash in the parser 8"
    assert f'href="https://github.com/team/shop/commit/{file.fixes.sha[0]}"' in file._repr_html_()
    assert f'/blob/{scan.revision}/src/parser.py"' in scan._repr_html_()
    assert "Against the best simple ranker" in bugrank.backtest(shop, cutoffs=1)._repr_html_()


def test_a_notebook_shows_hostile_text_as_text(tmp_path):
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    shown = bugrank.explain("parser.py", reported.hostile(tmp_path)[0])._repr_html_()
    parser.feed(shown)
    assert "&lt;img src=x" in shown
    assert not tags & {"img", "script", "a"}


def test_wrong_arguments_of_the_other_functions(shop):
    with pytest.raises(TypeError, match="'horizn'"):
        bugrank.commits(shop, horizn=3)
    for wrong in ({"base": 3}, {"coverage": [3]}, {"percentile": 200}, {"tags": 3}):
        with pytest.raises(bugrank.BugrankError, match=f"^{next(iter(wrong))} is "):
            bugrank.gate(shop, **wrong)
    for function, wrong in [("review", {"budget": 0}), ("causes", {"fix": 3}), ("causes", {"method": "blame"})]:
        with pytest.raises(bugrank.BugrankError, match=f"^{next(iter(wrong))} is "):
            getattr(bugrank, function)(shop, **wrong)
    with pytest.raises(bugrank.BugrankError, match="one of table, json, csv"):
        bugrank.commits(shop).render("html")


@pytest.mark.parametrize("function", ["gate", "review", "causes", "files", "commits", "metrics", "dataset"])
def test_a_function_that_has_no_model_to_choose_refuses_one(shop, function):
    with pytest.raises(bugrank.BugrankError, match="no choice of model"):
        getattr(bugrank, function)(shop, model="pu")
