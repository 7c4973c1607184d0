import os
import sys

import pytest

from bugrank.commands.metrics import metrics_document
from bugrank.study.study import open_study


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for Python is a shell script")
@pytest.mark.parametrize(("cores", "starts_workers"), [("1", False), ("2", True)])
def test_metrics_keeps_to_the_cores_that_it_is_given(repo, tmp_path, monkeypatch, cores, starts_workers):
    repo.commit("Start", {f"m{number}.py": "# a long comment\n" * 35_000 + f"a = {number}\n" for number in range(2)})
    started, python = tmp_path / "started", tmp_path / "python"
    python.write_text(f'#!/bin/sh\ntouch "{started}"\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("BUGRANK_CORES", cores)
    with open_study(repo.path, "metrics") as study:
        assert [row["code_lines"] for row in metrics_document(study, "file", None)["files"]] == [1, 1]
    assert started.exists() == starts_workers
