import numpy as np
import pytest

import bugrank
from bugrank.extractors.history import METRICS
from bugrank.learn import LIISPOneSided
from bugrank.ranking import labels, models, training
from bugrank.ranking.ranker import rank
from bugrank.study.study import open_study
from support.cli import run_json
from support.repos import CALM, DAY, EPOCH, HOT, Repo, grow, source


def chances(path, **options):
    files = bugrank.scan(path, **options).files
    return dict(zip(files.path, files.probability, strict=True))


@pytest.mark.parametrize("model", ["liisp", "pu", "logistic"])
def test_every_model_finds_the_files_that_take_the_fixes(project, model):
    scan = bugrank.scan(project, model=model)
    assert scan.model["name"] == model
    assert set(scan.files.path[:3]) == set(HOT)
    assert scan.files.probability.is_monotonic_decreasing
    assert scan.files.probability[2] > 0.5 > 0.3 > scan.files.probability.median()
    assert scan.files.reasons.map(len).between(2, 3).all()


def test_the_neural_model_finds_them_too(project):
    pytest.importorskip("torch")
    scan = bugrank.scan(project, model="mlp")
    assert scan.model["name"] == "mlp"
    assert set(scan.files.path[:3]) == set(HOT)


def test_a_scan_fits_exactly_the_public_estimator(project):
    with open_study(project) as study:
        ranking = rank(study.level())
    samples = ranking.samples
    estimator = LIISPOneSided(
        gamma=models.GAMMA, **models.estimator_settings(samples), **models.linear_penalties(samples)
    )
    estimator.fit(samples.features, samples.label, samples.weight)
    np.testing.assert_allclose(estimator.coef_[0], ranking.model.weights, atol=1e-4)


def test_later_commits_cannot_change_an_earlier_ranking(tmp_path):
    past, future = (grow(Repo(tmp_path / name)) for name in ("past", "future"))
    cutoff = future.sha()
    future.switch("old", start=5)
    future.edit("fix: written long before, landed after", CALM[0], at=EPOCH + 20 * DAY, days=0)
    future.switch("main")
    future.merge("old")
    future.edit("fix: back-dated", CALM[1], at=EPOCH)
    future.commit(
        "Relabel", {".gitattributes": "src/net/* linguist-vendored\n", ".mailmap": "B <b@b> <ada@example.com>\n"}
    )
    future.rename(HOT[0], "tests/moved.py")
    for number in range(60):
        future.edit("fix: elsewhere", CALM[number % 4], days=4)

    expected = bugrank.scan(past.path, cache=False).document
    bugrank.scan(future.path)  # fills the cache with the future
    assert bugrank.scan(future.path, rev=cutoff).document == expected
    with open_study(future.path) as study:
        level = study.level()
        replayed = rank(level.until(level.history.log.commits.sha.tolist().index(cutoff.encode())))
        found = [(replayed.places[row].path, round(replayed.probability[row], 4)) for row in replayed.order()]
    assert found == [(row["path"], row["probability"]) for row in expected["files"]]


def test_the_wall_clock_is_never_read(project, monkeypatch):
    today = bugrank.scan(project, cache=False).document
    monkeypatch.setattr("time.time", lambda: 4e9)
    assert bugrank.scan(project, cache=False).document == today
    assert today["as_of"] == "2022-06-20T00:00:00Z"


def test_no_fix_at_all_gives_the_built_in_ranking_and_advice(repo):
    repo.commit("Start", {"busy.py": source(1, 300), "calm.py": source(2)})
    for _ in range(30):
        repo.edit("feat: more", "busy.py", days=20)
    scan = bugrank.scan(repo.path)
    assert scan.files.path.tolist() == ["busy.py", "calm.py"]
    assert scan.model["name"] == "built-in"
    assert "built-in weights" in scan.warnings[0] and "fixes.pattern" in scan.warnings[0]


def test_one_commit_is_enough(repo):
    repo.edit("Start", "a.py")
    scan = bugrank.scan(repo.path)
    assert (scan.files.path.tolist(), scan.check) == (["a.py"], None)


def test_a_deleted_file_leaves_a_full_table(repo):
    grow(repo, 100).commit("Remove", {HOT[0]: None})
    paths = bugrank.scan(repo.path, top=10).files.path.tolist()
    assert len(paths) == 10 and HOT[0] not in paths


def test_a_gutted_file_falls_and_a_renamed_one_keeps_its_score(repo):
    grow(repo)
    for _ in range(10):
        repo.edit("fix: again", HOT[0], HOT[1])
    before = chances(repo.path)
    repo.rename(HOT[1], "src/motor.py", days=0)
    assert chances(repo.path)["src/motor.py"] == before[HOT[1]]
    repo.commit("refactor: cut", {HOT[0]: source("stub", 3)}, days=0)
    after = chances(repo.path)
    assert list(before).index(HOT[0]) < 2 < list(after).index(HOT[0])
    assert after[HOT[0]] < before[HOT[0]] / 2


def test_reasons_state_what_happened(repo):
    grow(repo).edit("feat: new", "src/new.py")
    for _ in range(5):
        repo.edit("fix: again", "src/new.py")
    repo.edit("docs: more", "README.md", days=12)
    row = bugrank.scan(repo.path).files.set_index("path").loc["src/new.py"]
    assert row.reasons[0] == "5 fixes in 6 months, the latest 12 days ago"
    assert (row.state, row.lines, row.suspect) == ("fixed", 26, row.probability >= 0.5)


def test_density_is_chance_per_line_with_a_floor(repo):
    grow(repo).commit("feat: a package", {"src/__init__.py": "", "src/one.py": "x = 1\n"})
    files = bugrank.scan(repo.path, by="density").files
    assert (np.diff(files.probability / files.lines.clip(50)) < 1e-5).all()
    assert not {"src/__init__.py", "src/one.py"} & set(files.path[:3])


def test_labels_on_the_calendar(repo):
    date = -(-EPOCH // labels.STEP) * labels.STEP + labels.STEP
    paths = ["buggy.py", "fixed.py", "changed_since.py", "late.py", "refixed.py"]
    repo.edit("Start", *paths)
    repo.edit("fix: before", "fixed.py", "changed_since.py", "refixed.py")
    repo.edit("feat: on the date", "changed_since.py", at=date)
    repo.edit("feat: after the date", "unborn.py", "late.py", at=date + 1)
    repo.edit("fix: the last second", "buggy.py", "refixed.py", at=date + 180 * DAY)
    repo.edit("fix: a second late", "late.py", at=date + 180 * DAY + 1)
    samples = run_json("dataset", repo.path)["samples"]
    newest = {row["path"]: row for row in samples if row["date"] == samples[-1]["date"]}
    assert {path: (row["label"], row["version"]) for path, row in newest.items()} == {
        "buggy.py": ("buggy", "a"),
        "refixed.py": ("buggy", "a"),
        "fixed.py": ("fixed", "c"),
        "changed_since.py": ("unlabeled", None),
        "late.py": ("unlabeled", None),
    }
    days = (date - EPOCH) / DAY - 2
    assert set(METRICS) < set(newest["fixed.py"])
    assert newest["fixed.py"]["fixes_60d"] == pytest.approx(0.5 ** (days / 60), abs=1e-4)
    assert newest["fixed.py"]["days_since_fix"] == days
    assert [newest[path]["commits_ever"] for path in paths] == [1, 2, 3, 1, 2]


def test_thinning_keeps_each_labels_weight(project, monkeypatch):
    with open_study(project) as study:
        timeline = study.level().timeline
    whole = training.build_samples(timeline, 180 * DAY)[0]
    monkeypatch.setattr(training, "MAX_ROWS", 8)
    thin = training.build_samples(timeline, 180 * DAY)[0]
    assert len(thin.label) < 0.8 * len(whole.label)
    for label in labels.NAMES:
        assert thin.weight[thin.label == label].sum() == pytest.approx(
            whole.weight[whole.label == label].sum(), rel=0.15
        )
