"""A signal can arrive between any two steps of starting git."""

import threading

import pytest

from bugrank.miners.git.process import Git, users_environment


@pytest.mark.parametrize("signal_after", [1, 2])
def test_a_pipes_thread_that_first_runs_after_a_signal_is_quiet(repo, monkeypatch, signal_after):
    git, held_back, faults = Git(repo.path, users_environment()), [], []

    def hold_back(thread):
        held_back.append(thread)
        if len(held_back) == signal_after:
            raise KeyboardInterrupt

    monkeypatch.setattr(threading, "excepthook", faults.append)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(threading.Thread, "start", hold_back)
        with git.stream("cat-file", "--batch", stdin=b"HEAD\n"):
            pass
    for thread in held_back:
        thread.start()
        thread.join()
    assert (len(held_back), faults) == (signal_after, [])
