"""Scans and back-tests of classes and functions."""

import numpy as np
import pytest

from bugrank.commands.backtest import backtest_document
from bugrank.commands.scan import scan_document
from bugrank.common.errors import BugrankError
from bugrank.evaluation.replay import replay
from bugrank.miners.units import miner as timelines
from bugrank.miners.units import parsing
from bugrank.ranking.calibration import probabilities
from bugrank.ranking.ranker import rank
from bugrank.study.study import open_study
from support.cli import run_json
from support.programs import extend, function, grow_program
from support.repos import Repo, git

LEVELS = ["class", "function"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """Eleven years, of which a ranking reads about four. Late commits branch, rename and change what is product."""
    repo = grow_program(Repo(tmp_path_factory.mktemp("program")), commits=240, days=14)
    repo.switch("topic")
    extend(repo, "fix: a late merge", "src/part3.py", "step3_0")
    repo.switch("main")
    grow_program(repo, commits=30, days=14, seed=1)
    extend(repo, "fix: a crash", "src/part5.py", "step5_5")
    repo.merge("topic")
    repo.rename("src/part4.py", "src/moved.py", days=60)
    repo.commit("Vendor", {".gitattributes": "src/part2.py linguist-vendored\n"}, days=60)
    return repo


def scan(path, rev=None, cache=True, **options):
    with open_study(path, rev=rev, cache=cache) as study:
        return scan_document(study, **options)


def ranked(level):
    ranking = rank(level)
    return [(ranking.places[row], ranking.probability[row], ranking.today.units[row]) for row in ranking.order()]


def test_scan_lists_the_often_fixed_functions_first_with_their_lines(program):
    rows = run_json("scan", program.path, "--level", "function", "--top", 2)["functions"]
    assert {row["name"] for row in rows} == {"Stage0.step0_1", "Stage3.step1_4"}
    for row in rows:
        lines = program.files[row["path"]].splitlines()[row["line"] - 1 : row["end_line"]]
        assert (lines[0].strip(), lines[-1].strip()) == (f"def {row['name'].partition('.')[2]}(x):", "return x")
        assert row["lines"] == len(lines)


def test_scan_lists_the_often_fixed_classes_first(program):
    assert {row["name"] for row in scan(program.path, level="class", top=2)["classes"]} == {"Stage0", "Stage3"}


@pytest.mark.parametrize("kind", LEVELS)
def test_later_commits_cannot_change_an_earlier_ranking(program, kind):
    with open_study(program.path) as study:
        level = study.level(kind)
        for row in (level.history.horizons_ago(count) for count in (1, 4, 14, 2)):
            with open_study(program.path, rev=study.history.sha(row), cache=False) as earlier:
                assert ranked(level.until(row)) == ranked(earlier.level(kind))


def test_a_scan_and_its_check_share_one_pass_in_either_half_of_the_year(program, monkeypatch):
    starts, read = [], timelines.read_window
    monkeypatch.setattr(timelines, "read_window", lambda *call: starts.append(call[1]) or read(*call))
    with open_study(program.path) as study:
        revisions = [study.history.sha(study.history.horizons_ago(count)) for count in (4, 5, 6)]
    for revision in revisions:
        check = scan(program.path, rev=revision, cache=False, level="function", top=10)["check"]
        assert len(starts) == 1
        with open_study(program.path, rev=revision, cache=False) as study:
            replayed = replay(study.level("function"), study.history.horizons_ago(1))
        assert check["hits"] == replayed.orders("risk")["bugrank"].hits_at_k()[9]
        starts.clear()


def test_the_back_test_counts_the_functions_that_were_fixed_after_each_cut_off(program):
    with open_study(program.path, "backtest") as study:
        document = backtest_document(study, level="function", cutoffs=18)
        history = study.history
        assert len(document["cutoffs"]) == 18
        for cutoff in document["cutoffs"]:
            row = history.log.commits.sha.tolist().index(cutoff["revision"].encode())
            start, end = history.clock[row], history.clock[row] + 180 * 86400
            later = [
                at
                for at in range(row + 1, len(history.log))
                if history.clock[at] <= end or start < history.log.commits.time[at] <= end
            ]
            patches = program.git(
                "show", *(history.sha(at) for at in later if history.log.messages[at].startswith("fix"))
            )
            guards = [line.split()[1] for line in patches.splitlines() if line.startswith("+ ")]
            assert {label.rpartition(".")[2] for label in cutoff["buggy"]} == {guard[6:13] for guard in guards}
    means = document["summary"]["rankers"]
    assert means["bugrank"]["average_precision"] > 2 * means["chance"]["average_precision"]


def test_the_highest_chances_of_functions_are_lowered_in_order_and_keep_their_mean(program):
    with open_study(program.path) as study:
        ranking = rank(study.level("function"))
    scores, fitted = np.linspace(-6, 6, 200), (ranking.model, ranking.samples, ranking.horizon)
    bent, straight = (probabilities(scores, *fitted, level) for level in ("function", "class"))
    assert (np.diff(bent) > 0).all()
    assert bent[-1] < straight[-1] - 0.02
    assert bent.mean() == pytest.approx(straight.mean(), abs=0.005)


@pytest.fixture
def parsed(monkeypatch):
    """The sources that are parsed, in this process."""
    seen = []
    monkeypatch.setattr(
        parsing, "extract_many", lambda read, files: (seen.append(file) or read(*file) for file in files)
    )
    return seen


def test_a_blob_is_parsed_once_for_both_levels_and_the_cache_changes_nothing(program, parsed):
    earlier = program.git("rev-parse", "HEAD~40")
    scan(program.path, rev=earlier, level="class")
    cached = scan(program.path, level="function", all_rows=True)
    assert len(set(parsed)) == len(parsed) > 6
    parsed.clear()
    scan(program.path, level="class")
    assert not parsed
    assert scan(program.path, cache=False, level="function", all_rows=True) == cached


def test_only_the_last_years_are_read_and_only_todays_files_parsed(program, parsed):
    with open_study(program.path) as study:
        timeline = study.level("function").timeline
        assert 3.4 < (timeline.now - timeline.start) / timelines.YEAR < 4.6
        assert len(parsed) == 5
        assert not study.level("function").warnings()


def test_a_history_too_large_to_read_is_shortened_with_a_warning(program, monkeypatch):
    monkeypatch.setattr(timelines, "MAX_EDITS_READ", 70)
    document = scan(program.path, level="function", top=2)
    assert any("too large to read" in warning for warning in document["warnings"])
    assert {row["name"] for row in document["functions"]} == {"Stage0.step0_1", "Stage3.step1_4"}


def test_a_partial_clone_ranks_what_it_has(repo, tmp_path):
    repo.commit(
        "Start", {"a.py": function("load", lines=200), "b.py": function("save"), "c.py": function("big", lines=200)}
    )
    extend(repo, "fix: a crash", "a.py", "load")
    repo.commit("Shrink", {"a.py": function("load")})
    extend(repo, "fix: a crash", "b.py", "save")
    repo.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--bare", "--filter=blob:limit=2k", repo.path.as_uri(), "clone")
    document = scan(tmp_path / "clone", level="function")
    assert [row["name"] for row in document["functions"]] == ["save", "load"]
    assert any("1 file, such as c.py, are not ranked" in warning for warning in document["warnings"])
    named = {row["path"]: row["riskiest_function"] for row in scan(tmp_path / "clone")["files"]}
    assert {path: found and found["name"] for path, found in named.items()} == {
        "a.py": None,
        "b.py": "save",
        "c.py": None,
    }


def test_a_shallow_clone_ignores_its_oldest_commit(repo, tmp_path):
    repo.commit("Start", {"a.py": function("load") + function("save")})
    extend(repo, "fix: a crash", "a.py", "load")
    extend(repo, "fix: a crash", "a.py", "save")
    git(tmp_path, "clone", "-q", "--depth=2", repo.path.as_uri(), "clone")
    rows = scan(tmp_path / "clone", level="function")["functions"]
    assert {row["name"]: row["state"] for row in rows} == {"save": "fixed", "load": "unlabeled"}


@pytest.mark.parametrize("files", [{"a.py": function("load")}, {"run.sh": "echo 1\n"}, {"README.md": "# A\n"}])
def test_a_repository_without_classes_is_refused(repo, files):
    repo.commit("Start", files)
    with pytest.raises(BugrankError, match="found no class"):
        scan(repo.path, level="class")
