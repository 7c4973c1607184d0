"""`bugrank.Session`, which keeps a repository open between calls."""

import pytest

import bugrank
from support.guarded import FILES, guarded, rewrite


def test_a_session_answers_as_the_functions_do_and_reads_each_history_once(repo):
    guarded(repo)
    with bugrank.Session(repo.path, cache=False) as session:
        assert bugrank.causes(session).document == bugrank.causes(repo.path).document
        steps = []
        assert list(bugrank.explain(f"{FILES}:5", session, progress=steps.append).fixes["sha"]) == [repo.fix]
        assert not [step for step in steps if "commits" in step or "files" in step]

        second = rewrite(repo, "fix: backslashes escape too", '"../"', '("../", "..\\\\")')
        assert list(bugrank.explain(f"{FILES}:5", session).fixes["sha"]) == [second, repo.fix]
        assert list(bugrank.explain(f"{FILES}:5", session, rev="HEAD~1").fixes["sha"]) == [repo.fix]


def test_a_session_outlasts_a_mistake(repo):
    with bugrank.Session(guarded(repo).path) as session:
        with pytest.raises(bugrank.BugrankError, match="nowhere"):
            bugrank.causes(session, rev="nowhere")
        assert len(bugrank.causes(session).fixes) == 1
