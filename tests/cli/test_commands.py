import random
import re
import subprocess
import sys

import numpy  # noqa: F401
import pytest
from threadpoolctl import threadpool_limits

import bugrank
from bugrank import cli
from support.cli import refusal, run, run_json, spawn
from support.repos import source


def test_the_table_fits_80_columns_and_ends_with_the_check(project):
    done = run("scan", "--quiet", cwd=project)
    assert (done.returncode, done.stderr) == (0, "")
    assert max(map(len, done.stdout.splitlines())) <= 80
    ending = (
        r"\d+ of the top 20 then needed a fix; the best simple ranker, [a-z ]+, found [\d.]+, a random order [\d.]+$"
    )
    assert re.search(ending, " ".join(done.stdout.split()))


def test_the_json_has_the_promised_keys_and_no_local_path(project):
    scan = run_json("scan", project)
    assert scan["schema"] == 1 and scan["warnings"] == [] and str(project) not in str(scan)
    assert {"revision", "as_of", "horizon_days"} <= set(scan)
    assert {"name", "gamma", "buggy", "fixed", "unlabeled"} <= set(scan["model"])
    assert {"cutoff", "k", "hits", "baselines"} <= set(scan["check"])
    assert {"rank", "path", "probability", "lines", "state", "reasons"} <= set(scan["files"][0])
    assert {"sha", "fix", "reason", "files", "issues"} <= set(run_json("commits", project)["commits"][0])
    samples = run_json("dataset", project)["samples"]
    assert sum(row["label"] == "buggy" for row in samples) == scan["model"]["buggy"]


def test_output_goes_to_a_file(project, tmp_path):
    assert run("scan", project, "-o", tmp_path / "out.txt").stdout == ""
    assert (tmp_path / "out.txt").read_text() == run("scan", project).stdout


@pytest.mark.parametrize(
    "args", [["--top", "0"], ["--horizon", "-1"], ["--top", "2", "--all"], ["-o", "absent/out"], ["--fix-pattern", "("]]
)
def test_wrong_usage_exits_with_2(project, args):
    done = run("scan", project, *args)
    assert done.returncode == 2 and "Traceback" not in done.stderr


def test_nothing_to_rank_names_the_remedy(repo):
    repo.edit("Start", "README.md", "tests/test_a.py")
    assert "--include" in refusal("scan", repo.path)
    repo.edit("Add", "no_classes.py")
    assert "--level file" in refusal("scan", repo.path, "--level", "class")


def test_a_fault_exits_with_3_and_one_line(project, monkeypatch, capsys):
    monkeypatch.setattr("bugrank.commands.scan.scan_document", lambda *args: 1 / 0)
    monkeypatch.setattr(sys, "argv", ["bugrank", "scan", str(project), "--quiet"])
    monkeypatch.setattr("signal.signal", lambda *args: None)
    monkeypatch.delenv("BUGRANK_DEBUG", raising=False)
    with pytest.raises(SystemExit) as exit_:
        cli.main()
    assert exit_.value.code == 3
    assert len(capsys.readouterr().err.splitlines()) == 1


def imported_by(*args):
    done = subprocess.run(
        [sys.executable, "-P", "-X", "importtime", "-m", "bugrank", *args], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_a_command_imports_only_what_it_needs(project):
    heavy = {"pandas", "sklearn", "scipy", "torch", "httpx", "git", "matplotlib", "plotly", "distributed"}
    assert not imported_by("--help") & {*heavy, "numpy"}
    assert not imported_by("scan", str(project)) & heavy
    assert not imported_by("scan", str(project)) & {*heavy, "numpy"}


def test_the_number_of_threads_changes_no_digit(repo):
    """The samples must be many, or the library does not share them out."""
    chance, paths = random.Random(0), [f"src/part{number % 40}/m{number}.py" for number in range(2500)]
    repo.commit("Start", {path: source(path, chance.randint(1, 30)) for path in paths})
    for number in range(400):
        repo.edit("fix: wrong" if number % 2 else "feat: more", *chance.sample(paths[: 20 + 6 * number], 8), days=4)
    expected = run_json("scan", repo.path, "--all", "--no-cache", via=spawn, env={"OPENBLAS_NUM_THREADS": "1"})
    assert run_json("scan", repo.path, "--all", "--no-cache", via=spawn, env={"OPENBLAS_NUM_THREADS": "2"}) == expected
    with threadpool_limits(2):
        assert bugrank.scan(repo.path, cache=False).document == expected
