"""One repository's scan, in a child process of the worker.

The child costs a start of Python and NumPy. In return a crash, a hang or a leak ends with it, and workers
with many threads neither share one interpreter lock nor see each other's environment.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from bugrank._version import __version__
from bugrank.common.errors import BugrankError
from bugrank.common.settings import StudyOptions
from bugrank.fleet.job import Failure, Job, Outcome
from bugrank.miners.git.remote import without_credentials

# A Dask thread stands for one core. Scans side by side keep cores busier than one scan's threads do.
_ONE_CORE = {"BUGRANK_CORES": "1", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_SECONDS_TO_CLEAN_UP = 5


def run_job(job: Job, abandoned: Callable[[], bool]) -> Outcome:
    if job.options.version != __version__:
        return Failure(f"the worker has bugrank {__version__}. Install {job.options.version} there.")
    deadline = time.monotonic() + job.timeout
    # Once more if it was killed: memory may have run out because of its neighbours.
    for _ in range(2):
        ended = _run_child(job, lambda: abandoned() or time.monotonic() > deadline)
        if ended is None:
            return Failure(f"the scan took more than {job.timeout:g} s. Pass a longer --timeout.")
        if ended.returncode == 0:
            return pickle.loads(ended.stdout)
        said = without_credentials(ended.stderr.decode(errors="replace")).strip().splitlines()
        cause = said[-1] if said else f"status {ended.returncode}"
    return Failure(f"the scan's process ended early, twice ({cause}). Check its memory, or pass fewer --workers.")


def _run_child(job: Job, give_up: Callable[[], bool]) -> subprocess.CompletedProcess[bytes] | None:
    # The child stops when this pipe closes, as it does even if the worker is killed.
    reader, writer = os.pipe()
    with open(reader, "rb") as theirs, open(writer, "wb", buffering=0) as lifeline:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=theirs,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | _ONE_CORE,
            start_new_session=os.name == "posix",  # Ctrl-C is for the client, which then closes the pipe
        )
        theirs.close()
        with contextlib.suppress(BrokenPipeError):
            lifeline.write(pickle.dumps(job))
        while not give_up():
            with contextlib.suppress(subprocess.TimeoutExpired):
                output, errors = child.communicate(timeout=0.2)
                return subprocess.CompletedProcess(child.args, child.returncode, output, errors)
    try:
        child.communicate(timeout=_SECONDS_TO_CLEAN_UP)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
    return None


def _scan(job: Job) -> Outcome:
    from bugrank.commands.scan import scan_document
    from bugrank.miners.git.remote import is_url
    from bugrank.study.study import open_study

    location, asked = job.member.location, job.options
    if "://" in location and not is_url(location) and not os.path.isdir(location):
        return Failure("this is not an https, http, ssh, git or file URL. Mend the list.")
    options = StudyOptions(
        horizon=asked.horizon,
        model=asked.model,
        include=asked.include,
        exclude=asked.exclude,
        fix_pattern=asked.fix_pattern,
    )
    try:
        with open_study(location, "scan", rev=asked.rev, cache=job.cache, options=options) as study:
            scan, site = scan_document(study, asked.top, level="file", by="risk"), study.site()
        return {**scan, "site": site} if site["forge"] else {**scan}
    except BugrankError as error:
        return Failure(without_credentials(str(error)))
    except Exception as error:
        cause = without_credentials(f"{type(error).__name__}: {error}")
        return Failure(f"a fault in bugrank ({cause}). Please report it.", fault=True)


def _stop_with_the_worker() -> None:
    os.read(sys.stdin.fileno(), 1)
    # A real signal, as only that wakes a main thread that waits for git. On Windows it ends the process at once.
    os.kill(os.getpid(), signal.SIGTERM)


def _child() -> None:
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    job = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_stop_with_the_worker, daemon=True).start()
    pickle.dump(_scan(job), sys.stdout.buffer)


if __name__ == "__main__":
    _child()
