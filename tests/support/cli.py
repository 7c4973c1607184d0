"""Running the command line: in the test's own process, or where that would hide something, in a new one."""

import contextlib
import io
import json
import os
import subprocess
import sys
import threading
import warnings
from unittest import mock

from bugrank import cli

COMMAND = [sys.executable, "-P", "-m", "bugrank"]
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "TMPDIR", "OPENBLAS_", "OMP_", "DASK_")


def run(*args, cwd=None, env=None):
    """Call the command line in this process, which spares Python's start. The result is like that of `spawn`."""
    assert threading.current_thread() is threading.main_thread(), "Threads share a folder and streams. Use `spawn`."
    assert not any(name.startswith(_READ_AT_START) for name in env or {}), "Only a new process reads that. Use `spawn`."
    argv = ["bugrank", *map(str, args)]
    stdout = io.TextIOWrapper(io.BytesIO(), "utf-8")
    stderr = io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace")
    with (
        mock.patch.multiple(sys, argv=argv, stdout=stdout, stderr=stderr),
        mock.patch.dict(os.environ, env or {}),
        contextlib.chdir(cwd or "."),
        warnings.catch_warnings(record=True) as caught,
    ):
        # A user would see these on stderr, so a test must too.
        warnings.simplefilter("always")
        for hidden in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
            warnings.simplefilter("ignore", hidden)
        code = cli._run(capped=False)
    stderr.writelines(f"{each.category.__name__}: {each.message}\n" for each in caught)
    stdout.seek(0)
    stderr.seek(0)
    return subprocess.CompletedProcess(argv, code, stdout.read(), stderr.read())


def spawn(*args, cwd=None, env=None):
    """Start a process, as a user does: for signals, streams, start-up, imports, memory caps, Dask and threads."""
    environment = os.environ | (env or {})
    return subprocess.run([*COMMAND, *map(str, args)], capture_output=True, encoding="utf-8", cwd=cwd, env=environment)


def run_json(*args, via=run, **options):
    done = via(*args, "--format", "json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*args, via=run, **options):
    """The one line with which bad input is turned away."""
    done = via(*args, "--quiet", **options)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr
