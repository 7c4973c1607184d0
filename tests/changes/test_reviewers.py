import pytest

from support.gating import review


def reviewers_after(repo, *authors):
    """Each author edits one file, which the first creates. Then Ada changes it."""
    for author in authors:
        repo.edit("Work", "src/a.py", author=author)
    repo.edit("Change", "src/a.py")
    return [row["name"] for row in review(repo, "HEAD~1")["reviewers"]]


@pytest.mark.parametrize(
    "account", ["Release Worker 2 <w@x.org>", "build-agent <b@x.org>", "Sam <worker@x.org>", "Project CI <ci@x.org>"]
)
def test_an_account_that_is_named_for_its_job_is_no_reviewer(repo, account):
    person = "Lucia Ci <lucia@agents.example>"
    assert reviewers_after(repo, person, person, account, account, account) == ["Lucia Ci"]


def test_one_commit_makes_no_reviewer(repo):
    assert reviewers_after(repo, "Bo <bo@x>", "Cy <cy@x>", "Cy <cy@x>", "Di <di@x>") == ["Cy"]
