"""Ctrl-C, SIGTERM and a closed pipe end cleanly, and leave no git process."""

import os
import signal
import subprocess
import sys

import pytest

from support.cli import COMMAND, run_json
from support.git_server import git_server
from support.processes import alive, descendants, wait_until, wrapped_git

SIGNALS = pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGINT), (os.kill, signal.SIGTERM)]
)


def start(*args, env=None):
    return subprocess.Popen(
        [*COMMAND, *args, "--quiet"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | (env or {}),
        start_new_session=True,
        # A shell's background jobs ignore Ctrl-C, and pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def assert_ends_cleanly(process, send, number):
    children = wait_until(lambda: descendants(process))
    send(process.pid, number)
    output, errors = process.communicate(timeout=30)
    assert (process.returncode, output) == (128 + number, b"")
    assert errors.strip() == (b"bugrank: interrupted" if number == signal.SIGINT else b"")
    wait_until(lambda: not alive(children), seconds=10)


@SIGNALS
@pytest.mark.parametrize("step", ["rev-list", "diff-tree"])  # read by the main thread, and by a pool
def test_a_signal_while_git_reads(project, tmp_path, send, number, step):
    reached = tmp_path / "reached"
    slow_git = wrapped_git(
        tmp_path / "bin", f'case "$*" in *{step}*) cat >/dev/null; : >"{reached}"; exec sleep 100; esac'
    )
    scan = start("scan", project, env=slow_git)
    wait_until(reached.exists)
    assert_ends_cleanly(scan, send, number)


@SIGNALS
@pytest.mark.parametrize("command", ["scan", "fleet"])
def test_a_signal_while_a_server_is_silent(project, tmp_path, cache_dir, send, number, command):
    with git_server(project.parent) as server:
        server.answering.clear()
        (listing := tmp_path / "list").write_text(url := server.url(project.name))
        process = start(*(["scan", url] if command == "scan" else ["fleet", listing, "--output-dir", tmp_path]))
        assert server.asked.wait(60)
        assert_ends_cleanly(process, send, number)
        assert not list(cache_dir.rglob("config")) and not list(tmp_path.rglob("*.json"))
        server.answering.set()
        assert run_json("scan", url)["files"]


SIGNAL_IN_A_DESTRUCTOR = """
import signal, sys, time
from bugrank import cli

number = int(sys.argv.pop())

class Freed:
    def __del__(self):
        signal.raise_signal(number)

@cli.cli.result_callback()
def go_on(result):
    Freed()
    time.sleep(100)

signal.signal(signal.SIGINT, signal.default_int_handler)
cli.main()
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_an_object_is_freed(number):
    command = [sys.executable, "-c", SIGNAL_IN_A_DESTRUCTOR, "cache", str(int(number))]
    done = subprocess.run(command, capture_output=True, timeout=30)
    assert done.returncode == 128 + number
    assert done.stderr.strip() == (b"bugrank: interrupted" if number == signal.SIGINT else b"")


@pytest.mark.parametrize("read_first", [0, 10])
def test_a_closed_pipe(project, read_first):
    process = start("dataset" if read_first else "scan", project, "--format", "json")
    assert len(process.stdout.read(read_first)) == read_first
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
