from bugrank.miners.history.experts import Experts
from bugrank.study.study import open_study
from support.cli import run_json


def experts(repo):
    return [(e["name"], e["commits"]) for e in run_json("explain", "a.py", "--repo", repo.path)["experts"]]


def test_a_co_author_is_an_expert_under_any_spelling(repo):
    repo.commit("Start", {".mailmap": "Bob <bob@new> <bob@old>\n"})
    trailers = ["Co-authored-by: Bob <bob@new>", "CO-AUTHORED-BY:bobby <BOB@old>\r\n", "Co-Authored-By: Bob <b@home>"]
    for number, trailer in enumerate(trailers):
        repo.edit(
            f"Work\n\nCo-authored-by: P{number} <{number}@x>\n{trailer}", "a.py", author=f"P{number} <{number}@x>"
        )
    assert experts(repo) == [("Bob", 3), ("P2", 1), ("P1", 1)]


def test_an_agent_is_no_expert_but_the_person_beside_it_is(repo):
    agent = "Copilot <198982749+Copilot@users.noreply.github.com>"
    repo.edit("Start\n\nCo-authored-by: Claude <claude@example.fr>", "a.py", author=agent)
    repo.edit("Work\n\nCo-authored-by: Claude Code <noreply@anthropic.com>\nCo-authored-by: x[bot] <x@y>", "a.py")
    assert experts(repo) == [("Ada", 1), ("Claude", 1)]


def test_who_could_review_a_change(repo):
    repo.edit("Start", "a.py", author="Cy <cy@x>")
    repo.edit("Start", "b.py", author="Di <di@x>")
    repo.edit("Start", "c.py", author="Ed <ed@x>")
    repo.edit("Change\n\nCo-authored-by: Bob <bob@x>", "a.py", "b.py")
    with open_study(repo.path) as study:
        known, files = Experts(study.history), study.history.live_files
        authors = known.authors_of([3])
        assert authors == ["Ada", "Bob"]
        assert [e["name"] for e in known.of([files["a.py"], files["b.py"]], 5, without=authors)] == ["Di", "Cy"]
