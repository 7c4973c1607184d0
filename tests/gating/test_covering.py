"""Coverage clears only code that ran, by a report of this revision. Real tools wrote the reports of the fixtures."""

from pathlib import Path

import pytest

from bugrank.common.errors import BugrankError
from support.changing import notebook
from support.cli import refusal
from support.gating import gate, module, outcome, released, review

FIXTURES = Path(__file__).parents[2] / "fixtures/coverage/changes"
PRICES, LIMITS = "shop/prices.py", "src/limits.js"
GO_MOD = {"go.mod": "module example.com/shop\n"}


def sources(*paths):
    return {path: (FIXTURES / Path(path).name).read_text() for path in paths}


def ruling(repo, files, report, **options):
    """Gate one more commit, which is in question however small it is. Gives what cleared it, and why."""
    repo.commit("Change", files)
    document = gate(repo, percentile=1, coverage=[FIXTURES / report], **options)
    (row,) = document["blocking"] + document["cleared"]
    return row.get("by"), row["why"]


def test_conditions_that_never_ran_block_by_istanbuls_clover(repo):
    found = ruling(released(repo), sources(LIMITS), "istanbul_clover.xml")
    assert found == (None, "coverage shows 1 of 14 changed lines run, less than 80%")


def test_the_same_conditions_are_cleared_once_they_ran(repo):
    assert ruling(released(repo), sources(LIMITS), "c8.lcov")[0] == "coverage"


def test_a_go_file_of_types_does_not_count_against_code_that_ran(repo):
    found = ruling(released(repo, GO_MOD), sources("total.go", "types.go"), "go.out")
    assert found == ("coverage", "coverage shows 9 of 9 changed lines run")


@pytest.mark.parametrize(
    "files",
    [
        sources("types.go", "src/main/java/com/ex/shop/Store.java"),
        {"src/types.ts": "".join(f"export interface Item{n} {{\n  price: number;\n}}\n" for n in range(20))},
        {"src/shop.h": "".join(f"struct item_{n} {{\n  int price;\n}};\nint total_{n}(void);\n" for n in range(20))},
    ],
    ids=["Go and Java", "TypeScript", "C"],
)
def test_declarations_alone_need_no_coverage(repo, files):
    found = ruling(released(repo, GO_MOD | sources("total.go")), files, "go.out")
    assert found == ("coverage", "its changed lines are declarations, which need no coverage")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("more.go", "package shop\n" + "".join(f"func F{n}() int {{ return {n} }}\n" for n in range(40))),
        ("src/more.h", "".join(f"static int f{n}(int a) {{\n  return a + {n};\n}}\n" for n in range(40))),
        ("src/more.ts", "".join(f"export const f{n} = (a: number) => a + {n};\n" for n in range(40))),
        ("src/More.kt", "".join(f"fun f{n}(a: Int) = a + {n}\n" for n in range(40))),
        ("src/more.ex", "".join(f"def f{n}(a), do: a + {n}\n" for n in range(40))),
        ("src/more.sh", "".join(f"run_step {n}\n" for n in range(40))),
        ("src/more.ps1", "".join(f"Invoke-Step {n}\r\n" for n in range(40)).encode("utf-16")),
        ("src/more.ipynb", notebook(module("step"))),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_statements_in_a_file_that_the_report_lacks_did_not_run(repo, path, text):
    by, why = ruling(released(repo, GO_MOD), sources("total.go") | {path: text}, "go.out")
    assert by is None and why.startswith("coverage shows 9 of ")


@pytest.mark.parametrize("folder", ["shop", "com/ex/shop"])
def test_jacoco_is_read_for_kotlins_usual_folders(repo, folder):
    namesake = {"src/main/kotlin/admin/Basket.kt": "package com.ex.admin\n\nclass Basket\n"}
    files = sources(f"src/main/kotlin/{folder}/Basket.kt", "src/main/java/com/ex/shop/Store.java")
    found = ruling(released(repo, namesake), files, "jacoco.xml")
    assert found == ("coverage", "coverage shows 7 of 7 changed lines run")


def test_the_bases_report_does_not_clear_what_was_appended(repo):
    text = released(repo, sources(PRICES)).files[PRICES]
    found = ruling(repo, {PRICES: text.replace("RATE = 20", "RATE = 19") + module("step")}, "coverage_py.lcov")
    assert found == (None, "coverage shows 1 of 121 changed lines run, less than 80%")
    places = review(repo, coverage=[FIXTURES / "coverage_py.lcov"], all_places=True)["places"]
    assert sum(len(place["never_ran"]) for place in places) == 120


@pytest.mark.parametrize(
    ("path", "report", "old", "new"),
    [
        (PRICES, "coverage_py.lcov", "RATE = 20\n", "RATE = 20\nif RATE:\n    check(RATE)\n"),
        (PRICES, "coverage_py.lcov", "    if price > 100:\n        return 10\n\n", ""),
        (LIMITS, "c8.lcov", "  return 0;\n", "  if (value < 0) stop();\n  return 0;\n"),
        ("total.go", "go.out", "\tvar sum int\n", "\tvar sum int\n" + "\tcheck(order)\n" * 4),
    ],
    ids=["lines inserted", "lines removed", "V8", "Go"],
)
def test_the_bases_report_is_refused_where_lines_have_shifted(repo, path, report, old, new):
    text = released(repo, GO_MOD | sources(path)).files[path]
    with pytest.raises(BugrankError, match=f"another version of {path}"):
        ruling(repo, {path: text.replace(old, new)}, report)
    assert "Run the tests" in refusal("review", repo.path, "--coverage", FIXTURES / report)


def test_a_report_of_the_revision_clears_a_change_that_shifted_lines(repo):
    text = sources(PRICES)[PRICES]
    released(repo, {PRICES: text.replace("    if price > 100:\n        return 10\n\n", "")})
    assert ruling(repo, {PRICES: text}, "coverage_py.lcov")[0] == "coverage"


def test_docstrings_that_a_report_measures_do_not_make_it_stale(repo, tmp_path):
    released(repo).commit("Add", {PRICES: "".join(f'RATE_{n} = {n}\n"""In percent."""\n\n' for n in range(40))})
    measured = "".join(f"DA:{line},1\n" for line in range(1, 121) if line % 3)
    (tmp_path / "lcov.info").write_text(f"SF:{PRICES}\n{measured}end_of_record\n")
    assert outcome(gate(repo, coverage=[tmp_path / "lcov.info"])) == ([], ["coverage"])


def test_removed_statements_are_not_cleared_as_declarations(repo):
    released(repo, GO_MOD | sources("total.go") | {"check.go": "package shop\n\nfunc Check() {\n\tpanic(1)\n}\n"})
    assert ruling(repo, sources("types.go") | {"check.go": "package shop\n"}, "go.out")[0] is None
