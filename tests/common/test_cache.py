"""Faults of the cache's own files, its size, and `bugrank cache`."""

import json
import os
import random
import resource
import signal
import subprocess
import sys

import pytest

from bugrank.common.arrays import from_parts
from bugrank.common.cache import KINDS, Cache
from support.cli import COMMAND, refusal, run, run_json

# A write past the limit kills the process there and then, once Python no longer ignores the signal.
KILLED_IN_MID_WRITE = """
import resource, signal, sys, bugrank
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
bugrank.scan(sys.argv[1])
"""


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def right(project):
    return run_json("scan", project, "--no-cache")


def flip_a_bit(data):
    at = random.Random(len(data)).randrange(len(data))
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    "damage",
    [flip_a_bit, lambda data: data[: len(data) // 2], lambda data: b"", lambda data: bytes(len(data)), bytes.upper],
)
def test_damaged_files_are_replaced(project, answer, diffed, cache_dir, damage):
    before = answer(project)
    for path in files_in(cache_dir):
        path.write_bytes(damage(path.read_bytes()))
    assert answer(project) == before
    diffed.clear()
    assert (answer(project), diffed) == (before, [])


def test_files_that_changed_places(project, answer, cache_dir):
    before = answer(project), answer(project, horizon=60)
    first, second = files_in(cache_dir / "results")
    data = first.read_bytes()
    second.rename(first)
    second.write_bytes(data)
    assert (answer(project), answer(project, horizon=60)) == before


def test_folders_in_the_place_of_files(project, answer, cache_dir):
    before = answer(project)
    for path in files_in(cache_dir):
        path.unlink()
        path.mkdir()
    assert answer(project) == before
    assert sum(kind["entries"] for kind in run_json("cache", "clear")["kinds"]) == 0


def test_a_kill_in_mid_write(grown, answer, diffed, cache_dir):
    answer(grown.path)
    new = grown.edit("fix: crash", "src/parser.py")
    killed = subprocess.run([sys.executable, "-P", "-c", KILLED_IN_MID_WRITE, grown.path])
    assert killed.returncode == -signal.SIGXFSZ
    (half,) = cache_dir.glob("*/tmp*")
    assert half.stat().st_size == 2000
    os.utime(half, (0, 0))
    diffed.clear()
    cached = answer(grown.path)
    assert diffed == [grown.sha(new)]
    assert cached == answer(grown.path, cache=False)
    assert not half.exists()


@pytest.mark.parametrize("room", [0, 2000])
def test_a_full_disk(project, right, cache_dir, room):
    done = subprocess.run(
        [*COMMAND, "scan", project, "--format", "json", "--quiet"],
        capture_output=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (done.returncode, done.stderr, json.loads(done.stdout)) == (0, b"", right)
    assert not files_in(cache_dir / "history")


@pytest.mark.parametrize("url", [False, True])
@pytest.mark.parametrize("blocked", [["cache"], [f"cache/{kind}" for kind in KINDS]])
def test_a_folder_that_not_even_root_can_write(project, answer, tmp_path, monkeypatch, blocked, url):
    for path in (tmp_path / name for name in blocked):
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    monkeypatch.setenv("BUGRANK_CACHE_DIR", str(tmp_path / "cache"))
    assert answer(project.as_uri() if url else project) == answer(project, cache=False)
    assert [path.read_text() for path in files_in(tmp_path)] == ["mine"] * len(blocked)


@pytest.mark.skipif(os.geteuid() == 0, reason="root ignores permissions")
def test_a_read_only_cache_is_still_read(grown, answer, diffed, cache_dir):
    answer(grown.path)
    new = grown.edit("fix: crash", "src/parser.py")
    for folder in cache_dir.iterdir():
        folder.chmod(0o500)
    diffed.clear()
    assert answer(grown.path) == answer(grown.path, cache=False)
    assert diffed.count(grown.sha(1)) == 1
    assert diffed.count(grown.sha(new)) == 2


@pytest.mark.parametrize(("url", "megabytes"), [(False, "100"), (True, "100"), (True, "0")])
def test_several_processes_at_once(project, right, url, megabytes):
    command = [*COMMAND, "scan", project.as_uri() if url else project, "--format", "json", "--quiet"]
    environment = os.environ | {"BUGRANK_CACHE_MB": megabytes}
    scans = [subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) for _ in range(3)]
    assert [json.loads(scan.communicate()[0]) for scan in scans] == [right] * 3
    assert run_json("scan", project) == right


def test_nothing_is_pickled(project, answer, cache_dir):
    answer(project)
    assert files_in(cache_dir)
    for path in files_in(cache_dir):
        data = path.read_bytes()[4:]
        assert data.startswith((b"{", b"[")) or not any(column.dtype.hasobject for column in from_parts(data))


def test_what_was_used_longest_ago_goes_first(cache_dir, monkeypatch):
    monkeypatch.setenv("BUGRANK_CACHE_MB", "1")
    cache = Cache(cache_dir)
    for number in range(5):
        cache.write("results", number, bytes(300_000))
        os.utime(max(cache.entries(), key=lambda entry: entry.used).path, (number, number))
    cache.read("results", 0)
    cache.write("results", "too large", bytes(2**21))
    cache.prune()
    assert [key for key in [*range(5), "too large"] if cache.read("results", key)] == [0, 3, 4]


def test_a_clone_is_pruned_as_soon_as_nobody_reads_it(project, answer, cache_dir, monkeypatch):
    monkeypatch.setenv("BUGRANK_CACHE_MB", "0")
    with Cache(cache_dir).clone_folder(project.as_uri()) as folder:
        answer(project.as_uri())
        assert run_json("cache", "clear")["warnings"]
        assert (folder / "clone" / "HEAD").is_file()
    answer(project.as_uri())
    assert files_in(cache_dir) == []


def test_the_command_shows_and_clears_only_its_own_files(project, answer, cache_dir):
    answer(project.as_uri())
    shown = run_json("cache")
    assert all(kind["entries"] for kind in shown["kinds"])
    assert sum(kind["bytes"] for kind in shown["kinds"]) == sum(path.stat().st_size for path in files_in(cache_dir))
    assert str(cache_dir) in run("cache").stdout
    (foreign := cache_dir / "results" / "thesis.txt").write_text("mine")
    (cache_dir / "clones" / ("0" * 32)).symlink_to(project)
    assert run_json("cache", "clear")["warnings"] == []
    assert files_in(cache_dir) == [foreign]
    assert (project / "README.md").exists()


def test_a_size_that_is_no_number():
    assert "BUGRANK_CACHE_MB is '2GB'" in refusal("cache", env={"BUGRANK_CACHE_MB": "2GB"})
