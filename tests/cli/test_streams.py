import shlex
import subprocess
import sys

import pytest

from support.cli import COMMAND, run_json, spawn
from support.gating import add_module


def shell(line, cwd):
    return subprocess.run(line.format(shlex.join(COMMAND)), shell=True, cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize("lost", ["2>&-", "2>/dev/full"])
def test_lost_messages_change_no_exit_code(repo, lost):
    repo.edit("Start", "a.py")
    warned = shell(f"{{}} scan {lost}", repo.path)
    assert warned.returncode == 0 and "a.py" in warned.stdout
    assert [shell(f"{{}} gate {args} {lost}", repo.path).returncode for args in ("", "--nope")] == [2, 2]


def test_a_closed_stdout_matters_only_if_data_goes_there(repo, tmp_path):
    repo.edit("Start", "a.py")
    done = shell("{} scan >&-", repo.path)
    assert done.returncode == 2 and "cannot write the output" in done.stderr
    assert shell("{} scan --output ../out >&-", repo.path).returncode == 0
    assert "a.py" in (tmp_path / "out").read_text()


def test_the_current_folder_may_be_gone(repo, tmp_path):
    repo.edit("Start", "a.py")
    for args, code in ((f"explain {repo.path}/a.py", 0), (f"scan {repo.path} --output out", 2)):
        assert shell(f"mkdir gone; cd gone; rmdir ../gone; {{}} {args}", tmp_path).returncode == code


def test_a_locale_without_accents_gives_the_same_ranking(repo):
    for number, message in enumerate(["Start", "fix: a crash"]):
        repo.commit(message, {"café.py": f"def total(items):\n    return sum(items) + {number}\n"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = ("scan", repo.path, "--no-cache")
    assert run_json(*command, env=ascii_only, via=spawn) == run_json(*command)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("megabytes", [40, 70, 100, 130, 160, 4000])
def test_under_a_cap_on_memory_only_a_verdict_exits_with_1(repo, megabytes):
    repo.edit("Start", "a.py")
    repo.tag("v1.0")
    repo.edit("Write", "README.md")
    assert shell(f"ulimit -v {megabytes * 1024}; {{}} gate", repo.path).returncode != 1
    if megabytes == 4000:
        add_module(repo, "a.py")
        codes = [shell(f"ulimit -v 4096000; {{}} gate {flag}", repo.path).returncode for flag in ("", "--advisory")]
        assert codes == [1, 0]
