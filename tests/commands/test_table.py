import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from bugrank.cli import cli
from bugrank.commands.table import table_document
from bugrank.common.errors import BugrankError
from support.workbooks import workbook

HEADER = ["id", "path", "lines", "coverage", "bugs"]


def rows(words=("2", "0", "")):
    """The 30 large files of 120 are buggy. The first 60 are labelled."""
    random = np.random.default_rng(0)
    for index in range(120):
        buggy = index % 4 == 0
        lines = random.integers(900, 3000) if buggy else random.integers(10, 200)
        label = words[2] if index >= 60 else words[not buggy]
        yield [str(index), f"src/file{index}.py", str(lines), f"{random.random():.2f}", label]


def write(tmp_path, body, header=HEADER, delimiter=",", before="", encoding="utf-8"):
    path = tmp_path / "metrics.csv"
    path.write_text(before + "".join(delimiter.join(row) + "\n" for row in [header, *body]), encoding=encoding)
    return path


def order(ranking):
    return [(row["name"], row["score"]) for row in ranking["rows"]]


def test_the_unlabeled_buggy_rows_come_first_with_a_checkable_reason(tmp_path):
    ranking = table_document(write(tmp_path, rows()), "bugs")
    assert {row["name"] for row in ranking["rows"][:15]} == {f"src/file{index}.py" for index in range(60, 120, 4)}
    assert (len(ranking["rows"]), ranking["metrics"], ranking["warnings"]) == (60, ["coverage", "lines"], [])
    assert {key: ranking["model"][key] for key in ("name", "buggy", "clean")} == {
        "name": "liisp",
        "buggy": 15,
        "clean": 45,
    }
    sizes = [int(row[2]) for row in rows()]
    size = sizes[ranking["rows"][0]["line"] - 2]
    assert (
        ranking["rows"][0]["reasons"][0] == f"lines {size}, above {100 * sum(s < size for s in sizes) // 120}% of rows"
    )


@pytest.mark.parametrize(
    "words", [("Yes", "no", "n/a"), ("TRUE", "FALSE", ""), ("1.0", "0.0", "-1"), ("buggy", "clean", "?")]
)
def test_labels_may_be_spelled_in_many_ways(tmp_path, words):
    assert order(table_document(write(tmp_path, rows(words)), "bugs")) == order(
        table_document(write(tmp_path, rows()), "bugs")
    )


def test_a_spreadsheet_export_gives_the_same_ranking(tmp_path):
    expected = order(table_document(write(tmp_path, rows()), "bugs"))
    body = [[row[4], row[3].replace(".", ","), row[2], row[1], row[0]] for row in rows()]
    header = ["Bugs ", "Coverage", "Lines", "Path", "ID"]
    path = write(tmp_path, body, header, ";", "Metrics of March;;;;\n\n", "utf-16")
    assert order(table_document(path, "bugs")) == expected


def test_a_table_without_unlabeled_rows_ranks_the_clean_ones(tmp_path):
    ranking = table_document(write(tmp_path, rows(("1", "0", "0"))), "bugs")
    assert len(ranking["rows"]) == 105
    assert {row["name"] for row in ranking["rows"][:15]} == {f"src/file{index}.py" for index in range(60, 120, 4)}
    assert "No row is unlabeled" in ranking["warnings"][0]


def test_buggy_labels_alone_are_enough(tmp_path):
    ranking = table_document(write(tmp_path, rows(("1", "", ""))), "bugs")
    assert ranking["model"]["name"] == "pu"
    assert all((row["line"] - 2) % 4 == 0 for row in ranking["rows"][:15])


def test_empty_cells_and_few_labels_are_reported(tmp_path):
    body = [*list(rows())[56:], ["120", "src/new.py", "", "0.5", ""]]
    ranking = table_document(write(tmp_path, body), "bugs")
    assert "1 empty metric cell" in ranking["warnings"][0]
    assert "1 buggy" in ranking["warnings"][1]
    assert not any(
        "lines" in reason for row in ranking["rows"] if row["name"] == "src/new.py" for reason in row["reasons"]
    )


@pytest.mark.parametrize(
    ("words", "arguments", "message"),
    [
        (("1", "0", ""), {"label": "bug"}, "Did you mean 'bugs'"),
        (("1", "maybe", ""), {"label": "bugs"}, "line 3: 'maybe' in column 'bugs' is not a label"),
        (("0", "0", ""), {"label": "bugs"}, "No row .* is buggy"),
        (("1", "1", "1"), {"label": "bugs"}, "Every row .* is buggy"),
        (("1", "0", ""), {"label": "bugs", "ignore": ["lines", "coverage"]}, "no column of numbers"),
        (("1", "0", ""), {"label": "bugs", "name": "zzz"}, "--name: .* Name one of its columns: 'id', 'path'"),
    ],
)
def test_bad_tables_name_their_cause(tmp_path, words, arguments, message):
    with pytest.raises(BugrankError, match=message):
        table_document(write(tmp_path, rows(words)), **arguments)


def test_every_format_shows_the_same_rows_and_names_stay_text(tmp_path):
    body = [[row[0], "=\x1b[2J" + row[1], *row[2:]] for row in rows()]
    arguments = [str(write(tmp_path, body)), "--label", "bugs", "--top", "3", "--format"]
    table, as_json, as_csv = (
        CliRunner().invoke(cli, ["table", *arguments, f]).stdout for f in ("table", "json", "csv")
    )
    document = json.loads(as_json)
    assert (document["schema"], document["ranked"], len(document["rows"])) == (1, 60, 3)
    cells = list(csv.DictReader(io.StringIO(as_csv)))
    assert [int(row["line"]) for row in cells] == [row["line"] for row in document["rows"]]
    assert cells[0]["name"].startswith("'=")
    assert f"file{document['rows'][0]['line'] - 2}.py" in table.splitlines()[1]
    assert "\x1b" not in table + as_csv


def test_the_table_is_never_overwritten(tmp_path):
    path = write(tmp_path, rows())
    before = path.read_bytes()
    assert CliRunner().invoke(cli, ["table", str(path), "--label", "bugs", "-o", str(path)]).exit_code == 2
    assert path.read_bytes() == before


def test_a_missing_file_is_one_line_and_exit_2(tmp_path):
    arguments = [sys.executable, "-m", "bugrank", "table", str(tmp_path / "none.csv"), "--label", "bugs"]
    result = subprocess.run(arguments, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_a_workbook_ranks_as_its_csv_does(tmp_path):
    body = [[int(id_), path, int(lines), float(f"1{share[1:]}7"), bugs] for id_, path, lines, share, bugs in rows()]
    path = tmp_path / "metrics.xlsx"
    path.write_bytes(workbook({"About": [["Made", "today"]], "Files": [["Metrics"], [], HEADER, *body]}))
    as_csv = write(tmp_path, [list(map(str, row)) for row in body], before="Metrics\n\n")
    assert table_document(path, "bugs") == table_document(as_csv, "bugs")


def test_a_dirty_cell_in_a_small_table_is_pointed_out(tmp_path):
    body = list(rows())[:4]
    body[2][2] = "12x"
    ranking = table_document(write(tmp_path, body), "bugs")
    assert ranking["metrics"] == ["coverage"]
    assert ranking["warnings"][0].startswith("metrics.csv, line 4: '12x' in column 'lines' is not a number")
