import csv
import io

import pytest

from bugrank.commands import metrics
from bugrank.study.study import open_study
from support.cli import refusal, run, run_json
from support.repos import Repo, git

CART = """\
import math


class Cart:
    def total(self, items):
        # Free items do not count.
        for item in items:
            if item and item.price:
                yield item.price

    def name(self):
        return "cart"
"""
DEEP = "src/" + "a_long_folder_name/" * 6 + "模块" * 30 + ".py"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("shop"))
    long_name = f"def {'long_' * 30}():\n    pass\n"
    repo.commit("Start", {"cart.py": "x = 1\n", DEEP: long_name, "tests/test_cart.py": CART, "README.md": "# Shop\n"})
    repo.commit("fix: crash", {"cart.py": CART}, days=10, author="Bob <bob@example.com>")
    repo.rename("cart.py", "core/cart.py", days=10)
    repo.commit("Add a line", {"core/cart.py": CART + "\n"}, days=10)
    repo.edit("Write docs", "README.md", days=3)
    return repo


def document_of(folder, level="file", **options):
    with open_study(folder, "metrics", **options) as study:
        return metrics.metrics_document(study, level, None)


def test_files(shop):
    cart, deep = run_json("metrics", shop.path)["files"]
    code = {"path": "core/cart.py", "code_lines": 8, "comment_lines": 1, "complexity": 4, "bytes": len(CART) + 1}
    past = {"commits": 3, "fixes": 1, "authors": 2, "age_days": 33, "days_since_change": 3, "days_since_fix": 23}
    assert cart.items() >= (code | past).items()
    assert tuple(cart) == metrics.COLUMNS["file"]
    assert (deep["path"], deep["days_since_fix"]) == (DEEP, None)


def test_classes_and_functions_of_a_sub_folder(shop):
    def units(level, key):
        rows = run_json("metrics", shop.path / "core", "--level", level)[key]
        return [(row["path"], row["name"], row["line"], row["end_line"], row["complexity"]) for row in rows]

    assert units("class", "classes") == [("core/cart.py", "Cart", 4, 12, 4)]
    assert units("function", "functions") == [
        ("core/cart.py", "Cart.total", 5, 9, 4),
        ("core/cart.py", "Cart.name", 11, 12, 1),
    ]


def test_an_earlier_revision_with_include_and_exclude(shop):
    flags = ["--rev", "HEAD~4", "--include", "tests/", "--exclude", "src/", "--format", "csv"]
    rows = csv.DictReader(io.StringIO(run("metrics", shop.path, *flags).stdout))
    assert [(row["path"], row["complexity"], row["fixes"]) for row in rows] == [
        ("tests/test_cart.py", "4", "0"),
        ("cart.py", "1", "0"),
    ]


@pytest.mark.parametrize("level", ["file", "class", "function"])
def test_the_table_fits_and_starts_with_the_most_complex(shop, level):
    from rich.cells import cell_len

    lines = run("metrics", shop.path, "--level", level).stdout.splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert lines[4].split()[0] == "4"


def test_only_the_table_is_cut_short(project):
    assert "20 of 30 files" in run("metrics", project).stdout
    assert "30 of 30 files" in run("metrics", project, "--all").stdout
    assert len(run_json("metrics", project)["files"]) == 30


def test_a_clone_of_depth_one_has_code_metrics(shop, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", shop.path.as_uri(), "shallow")
    document = document_of(tmp_path / "shallow")
    assert (document["files"][0]["complexity"], document["files"][0]["commits"]) == (4, None)
    assert document["as_of"] == document_of(shop.path)["as_of"]
    assert "shallow" in document["warnings"][0]
    assert run("metrics", tmp_path / "shallow").stdout.splitlines()[4].split()[-3:] == ["-", "-", "core/cart.py"]


def test_missing_blobs_are_named_and_not_made_up(shop, tmp_path):
    git(
        tmp_path,
        "clone",
        "-q",
        "--bare",
        "--filter=blob:none",
        "-u",
        "git -c uploadpack.allowFilter upload-pack",
        shop.path.as_uri(),
        "partial",
    )
    document = document_of(tmp_path / "partial")
    assert [(row["complexity"], row["bytes"]) for row in document["files"]] == [(None, None)] * 2
    assert any("missing from this clone" in warning for warning in document["warnings"])


def test_one_commit_with_a_file_over_the_limit(repo):
    repo.commit("Start", {"big.py": "x = 1\n" * 200_000, "caf\udce9.py": CART.replace("Free", "Fr\udce9e")})
    document = document_of(repo.path)
    assert [(row["path"], row["parsed"], row["code_lines"]) for row in document["files"]] == [
        ("caf\\xe9.py", True, 8),
        ("big.py", False, 200_000),
    ]
    assert document["warnings"][0].startswith("big.py is over the size limit of 1 MiB")


def test_each_blob_is_parsed_once(repo, monkeypatch):
    parsed, measure_many = [], metrics.measure_many
    monkeypatch.setattr(metrics, "measure_many", lambda items: measure_many(parsed.append(i[0]) or i for i in items))
    repo.commit("Start", {"a.py": CART, "b.py": CART, "c.rb": CART})
    repo.commit("Add a file", {"d.py": "x = 1\n"})
    document_of(repo.path, rev="HEAD~1")
    warm = document_of(repo.path, "function")
    assert parsed == ["b.py", "c.rb", "d.py"]
    assert warm == document_of(repo.path, "function", cache=False)


def test_nothing_to_measure_is_refused(shop):
    assert "--include" in refusal("metrics", shop.path / "tests")
