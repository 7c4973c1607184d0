"""In a very long history, a scan makes its check first, to save memory."""

import bugrank
from support.repos import grow


def test_checking_first_gives_the_same_scan(repo, monkeypatch):
    grow(repo)
    usual = bugrank.scan(repo.path, cache=False).document
    monkeypatch.setattr("bugrank.commands.scan._COMMITS_FOR_TWO_RANKINGS", 0)
    assert usual["check"]["hits"]
    assert bugrank.scan(repo.path, cache=False).document == usual
