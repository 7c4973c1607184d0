"""A child process parses a scan's files, and the cache keeps their diffs. Neither may change a row."""

import psutil
import pytest

from bugrank.commands.scan import scan_document
from bugrank.extractors.code.worker import Worker
from bugrank.miners.units import outlining, patches
from bugrank.study.study import open_study
from support.programs import extend, grow_program


@pytest.fixture
def program(repo, monkeypatch):
    monkeypatch.setattr(outlining, "usable_cores", lambda: 2)
    grow_program(repo, commits=60)
    repo.commit("Write the manual", {f"docs/page{number}.md": "Text\n" for number in range(200)})
    return repo


def scan(repo, **options):
    with open_study(repo.path, **options) as study:
        return scan_document(study, top=3)


def test_a_child_gives_the_same_rows_and_ends_with_the_scan(program, monkeypatch):
    parsed, run, before = [], Worker.run, psutil.Process().children()
    monkeypatch.setattr(Worker, "run", lambda *call: parsed.extend(job[0] for job in call[2]) or run(*call))
    with_child = scan(program, cache=False)
    assert {row["path"] for row in with_child["files"] if row["riskiest_function"]} <= set(parsed)
    assert any(row["riskiest_function"] for row in with_child["files"])
    assert psutil.Process().children() == before
    monkeypatch.setattr(outlining, "usable_cores", lambda: 1)
    assert scan(program, cache=False) == with_child


def test_a_later_scan_diffs_only_the_new_edit_and_equals_a_cold_one(program, monkeypatch):
    first = scan(program)["files"][0]
    extend(program, "fix: a crash", first["path"], first["riskiest_function"]["name"].rpartition(".")[2])
    diffed, diff = [], patches._diff
    monkeypatch.setattr(patches, "_diff", lambda history, edits: diffed.append(len(edits)) or diff(history, edits))
    later = scan(program)
    assert diffed == [1]
    assert later == scan(program, cache=False)
