"""The ranking learns a project's habits, and is checked against its own past."""

import random

import pytest

from bugrank.commands.backports import backports_document
from bugrank.study.study import open_study
from support.maintaining import functions
from support.repos import Repo

AREAS = ("net", "ui")


def work(repo, branches, count, chance):
    """Fix both areas on main. The branches take the fixes of `net` alone. Gives each area's fixes."""
    fixes = {area: [] for area in AREAS}
    for _ in range(count):
        area, number = chance.choice(AREAS), len(repo._trees)
        path, old = f"{area}/part_{number % 10}.py", f"rate + {number // 10}\n"
        change = (old, f"rate - {number}\n")
        mark = repo.commit(f"fix: wrong total {number}", {path: repo.files[path].replace(*change)}, days=3)
        fixes[area].append(mark)
        authored = repo.time
        for branch in branches if area == "net" else ():
            repo.switch(branch)
            repo.commit(f"fix: wrong total {number}", {path: repo.files[path].replace(*change)}, authored=authored)
            repo.switch("main")
    return fixes


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo, chance = Repo(tmp_path_factory.mktemp("habits")), random.Random(0)
    repo.commit("Start", {f"{area}/part_{n}.py": functions(f"{area}{n}", 30) for area in AREAS for n in range(10)})
    for branch, count in (("1.0.x", 140), ("1.1.x", 0)):
        repo.switch(branch)
        repo.edit("Start the branch", "NEWS")
        repo.switch("main")
        work(repo, [branch], count, chance)
    return repo, work(repo, [], 10, chance)


def ranked(repo, branch):
    with open_study(repo.path, "backports", rev=branch) as study:
        return backports_document(study, all_rows=True, rev=branch)


@pytest.mark.parametrize("branch", ["1.0.x", "1.1.x"], ids=["its own", "an older one's"])
def test_it_learns_from_backports_and_shows_its_record(project, branch):
    repo, open_fixes = project
    document = ranked(repo, branch)
    chance = {row["sha"]: row["probability"] for row in document["missing"]}
    wanted, others = ([chance[repo.sha(mark)] for mark in open_fixes[area]] for area in AREAS)
    assert min(wanted) > 0.5 > max(others)
    assert document["model"]["name"] == "liisp" and document["model"]["unlabeled"] >= 10
    check = document["check"]
    assert check["branch"] == "1.0.x" and check["hits"] == check["k"]
    assert check["baselines"].keys() == {"logistic", "fixes, small ones first", "chance"}
    assert check["baselines"]["fixes, small ones first"]["hits"] < 0.8 * check["k"]


def test_a_first_branch_is_ranked_by_the_built_in_weights(repo):
    repo.commit("Start", {"a.py": functions("a"), "b.py": functions("b")})
    repo.switch("stable")
    repo.edit("Start the branch", "NEWS")
    repo.switch("main")
    fix = repo.commit("fix: a crash on an empty order", {"a.py": functions("a").replace("rate + 1", "rate or 1")})
    repo.commit("Add support for coupons", {"b.py": functions("b") + functions("coupon", 20)})
    document = ranked(repo, "stable")
    assert (document["model"]["name"], document["check"]) == ("built-in", None)
    assert document["missing"][0]["sha"] == repo.sha(fix)
    assert document["missing"][0]["probability"] > 0.5 > document["missing"][1]["probability"]
