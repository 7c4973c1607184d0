import random

import numpy as np
import pytest

from bugrank.commands.backtest import backtest_document
from bugrank.evaluation.changes import replay_changes
from bugrank.miners.lines.recent import recent_causes
from bugrank.study.study import open_study
from support.cli import refusal, run
from support.repos import Repo


def develop(repo, commits, seed):
    """One new line in 200 is wrong, and is fixed some commits later."""
    chance, waiting = random.Random(seed), []
    for _ in range(commits):
        path = f"src/part_{chance.randrange(30)}.py"
        if waiting and chance.random() < 0.2:
            path, line = waiting.pop(0)
            repo.commit("fix: wrong result", {path: repo.files[path].replace(line, f"mended_{line}")}, days=2)
            continue
        lines = [f"value_{chance.getrandbits(48):x} = f()\n" for _ in range(chance.choice([1, 2, 3, 5, 10, 100]))]
        repo.commit("Work", {path: repo.files.get(path, "") + "".join(lines)}, days=2)
        waiting += [(path, line) for line in lines if chance.random() < 1 / 200]
    return repo


@pytest.fixture(scope="module")
def developed(tmp_path_factory):
    return develop(Repo(tmp_path_factory.mktemp("developed")), 700, seed=0)


def test_the_back_test_finds_the_large_changes_and_shows_the_baselines(developed, tmp_path):
    with open_study(developed.path, "backtest") as study:
        document = backtest_document(study, level="change", cutoffs=3)
    rankers = document["summary"]["rankers"]
    assert list(rankers) == ["bugrank", "logistic", "lines added", "chance"]
    assert rankers["bugrank"]["auc"] > 0.75 and rankers["chance"]["auc"] == 0.5
    assert document["cutoffs"][-1]["model"]["name"] == "liisp"
    drawn = run("backtest", developed.path, "--level", "change", "--cutoffs", "1", "--plot", tmp_path / "a.svg")
    assert drawn.returncode == 0 and "lines added" in drawn.stdout
    assert "--by" in refusal("backtest", developed.path, "--level", "change", "--by", "density")


def test_chances_are_calibrated_and_no_later_commit_reaches_them(developed):
    with open_study(developed.path) as study:
        cutoff = study.history.horizons_ago(3)
        replayed = replay_changes(study.causes, recent_causes(study.authorship, cutoff))
        earlier = study.history.sha(study.history.horizons_ago(1) + 5)
    with open_study(developed.path, rev=earlier, cache=False) as study:
        then = replay_changes(study.causes, recent_causes(study.authorship, cutoff))
    assert then.model == replayed.model and np.array_equal(then.scores["bugrank"], replayed.scores["bugrank"])
    assert replayed.scores["bugrank"].mean() == pytest.approx(replayed.buggy.mean(), abs=0.06)
