import csv
import io
from itertools import accumulate

import pytest

import bugrank
from support.cli import refusal, run
from support.repos import CALM, HOT, grow, source

RANKERS = {"bugrank", "logistic", "size", "churn", "fix count", "bugspots", "hotspots", "chance"}


def test_each_curve_is_a_scan_at_the_cut_off_against_the_later_fixes(project):
    backtest = bugrank.backtest(project, cutoffs=2)
    assert len(backtest.cutoffs) == 2 and set(backtest.summary.index) == RANKERS
    for cutoff in backtest.cutoffs:
        order = bugrank.scan(project, rev=cutoff["revision"]).files.path
        assert cutoff["rankers"]["bugrank"]["hits_at_k"] == list(accumulate(p in cutoff["buggy"] for p in order))
        assert {ranker["hits_at_k"][-1] for ranker in cutoff["rankers"].values()} == {len(cutoff["buggy"])}
    assert backtest.summary.average_precision["bugrank"] > backtest.summary.average_precision["chance"]


def test_scans_check_is_the_newest_cut_off(project):
    check, cutoff = bugrank.scan(project, top=5).check, bugrank.backtest(project, cutoffs=1, top=5).cutoffs[0]
    assert (check["cutoff"], check["k"], check["hits"]) == (cutoff["as_of"], 5, cutoff["rankers"]["bugrank"]["hits"])
    assert check["baselines"]["chance"] == pytest.approx(5 * len(cutoff["buggy"]) / 30, abs=0.05)


def test_buggy_holds_the_paths_of_the_cut_off_and_ends_with_the_horizon(repo):
    grow(repo, 100).tag("v1.0")
    cutoff = repo.sha()
    repo.switch("release")
    repo.edit("Stamp", "VERSION", days=0)
    repo.tag("v1.0.1")
    repo.switch("main")
    repo.rename(HOT[0], "src/reader.py")
    repo.edit("feat: new", "src/new.py")
    repo.edit("fix: within", "src/reader.py", "src/new.py", CALM[0], days=178)
    repo.edit("fix: beyond", CALM[1])
    repo.tag("v2.0")
    for glob, tag in (("v*", "v1.0"), ("v1.0.1", "v1.0.1")):
        [found] = bugrank.backtest(repo.path, tags=glob).cutoffs
        assert (found["revision"], found["tag"], found["buggy"]) == (cutoff, tag, sorted([HOT[0], CALM[0]]))
    assert "less than 180 days old" in refusal("backtest", repo.path, "--tags", "v2*")
    assert "no tag matches" in refusal("backtest", repo.path, "--tags", "x*")


def test_nothing_to_check_is_refused(repo):
    repo.edit("Start", "a.py")
    assert "--horizon" in refusal("backtest", repo.path)
    repo.edit("feat: more", "a.py", days=400)
    assert "bugrank commits" in refusal("backtest", repo.path)


def test_table_csv_and_plot(project, tmp_path):
    table = run("backtest", project, "--plot", tmp_path / "curves.png").stdout
    assert max(map(len, table.splitlines())) <= 80 and "within noise" in " ".join(table.split())
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    rows = list(csv.DictReader(io.StringIO(run("backtest", project, "--cutoffs", 1, "--format", "csv").stdout)))
    assert {row["ranker"] for row in rows} == RANKERS
    assert ".svg" in refusal("backtest", project, "--plot", tmp_path / "curves.xyz")


def test_by_density_the_baselines_are_divided_by_size_too(repo):
    repo.commit(
        "Start", {"big.py": source("big", 2000), "small.py": source("small", 60), "calm.py": source("calm", 200)}
    )
    for path in ("small.py", "big.py", "big.py", "big.py"):
        repo.edit("fix: crash", path)
    repo.edit("fix: crash again", "small.py", days=100)
    repo.edit("feat: later", "calm.py", days=100)
    for by, first_hit in (("risk", 0), ("density", 1)):
        rankers = bugrank.backtest(repo.path, cutoffs=1, by=by).cutoffs[0]["rankers"]
        simple = ("size", "churn", "fix count")
        assert [rankers[name]["hits_at_k"][0] for name in simple] == [first_hit] * 3
        assert rankers["chance"]["hits_at_k"][0] == pytest.approx(1 / 3, abs=0.001)
        assert bugrank.scan(repo.path, top=1, by=by).check["baselines"]["fix count"] == first_hit
