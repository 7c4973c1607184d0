"""Measure bugrank's speed beside git and its peers, and print a Markdown table.

python -m benchmarks.speed CLONES --quick --peer PATH/TO/hotspots
python -m benchmarks.speed CLONES --measures million causes --generated FOLDER

CLONES holds the corpus and git/git. FOLDER holds 1m, a generated history of a million commits, which is made if
absent. Run this on an idle machine.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.backport_corpus import HELD_OUT as BRANCHES
from benchmarks.corpus import CORPUS, clone_of
from benchmarks.speed_tools import BUGRANK, GIT, Bench, Cost, git, measure, megabytes, side_by_side
from bugrank.extractors.cores import usable_cores

Row = tuple[str, str]  # what was measured, and the result
CURL, PYTEST, VUE, OVS = "curl/curl", "pytest-dev/pytest", "vuejs/core", "openvswitch/ovs"
LARGE = (CURL, "netty/netty", "sqlalchemy/sqlalchemy")
WITH_PEER = (PYTEST, VUE, "gohugoio/hugo")
TRAVERSAL = """
import sys, pydriller
for commit in pydriller.Repository(sys.argv[1]).traverse_commits():
    commit.msg, [(file.old_path, file.new_path) for file in commit.modified_files]
"""
DETECTOR = """
import sys, time
from bugrank.miners import fixes
messages = sys.stdin.buffer.read().decode(errors="replace").split("\\0")
start = time.process_time()
fixes.judge(messages)
print(time.process_time() - start)
"""
LINE_PASS = """
import gc, os, sys
from bugrank.study.study import open_study
gc.set_threshold(200_000)
with open_study(sys.argv[1], cache=False) as study:
    study.history.roles
    before = os.times()
    study.authorship
    own, own_system, *others, _ = (after - then for after, then in zip(os.times(), before))
print((own + own_system) / (own + own_system + sum(others)))
"""
MCP_CLIENT = """
import os, sys, time, anyio
from mcp import Client, StdioServerParameters
async def main():
    command = ["-m", "bugrank", "mcp", sys.argv[1]]
    async with Client(StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))) as client:
        seconds = []
        for place in sys.argv[2:]:
            start = time.perf_counter()
            assert not (await client.call_tool("explain", {"path": place})).is_error
            seconds.append(time.perf_counter() - start)
    print(seconds)
anyio.run(main)
"""


def short(name: str) -> str:
    return name if name in (VUE, "git/git") else name.partition("/")[2]


def against(ours: Cost, other: Cost) -> str:
    return f"{ours.seconds / other.seconds:.2f} times ({ours.seconds:.3g} s against {other.seconds:.3g} s)"


def used(cost: Cost) -> str:
    memory = f"{cost.peak / 1e9:.2f} GB with git, or {cost.allocated / 1e9:.2f} GB without the files that they map"
    return f"{cost.seconds:.1f} s ({cost.cpu:.0f} s of CPU); {memory}"


def git_log(repository: Path, format: str) -> Cost:
    return measure([*GIT, "-C", repository, "log", "-M", format])


def raw(bench: Bench) -> Iterator[Row]:
    for name in (CURL, "git/git"):
        repository = bench.clone(name)
        scan, log = side_by_side(bench.repeats, partial(bench.scan, repository), partial(git_log, repository, "--raw"))
        cpu = f"{scan.cpu:.1f} s of CPU against {log.cpu:.1f} s"
        yield f"Cold scan of {short(name)} against `git log --raw -M`", f"{against(scan, log)}; {cpu}"


def numstat(bench: Bench) -> Iterator[Row]:
    for name in LARGE:
        (scan,) = side_by_side(bench.repeats, partial(bench.scan, repository := bench.clone(name)))
        log = git_log(repository, "--numstat")
        yield f"Cold scan of {short(name)} against `git log --numstat -M`", against(scan, log)


def pydriller(bench: Bench) -> Iterator[Row]:
    (scan,) = side_by_side(bench.repeats, partial(bench.scan, bench.clone(name := VUE)))
    peer = measure([sys.executable, "-c", TRAVERSAL, bench.new_clone(name, work_tree=True)]).seconds
    lead = peer / scan.seconds
    yield (
        f"Cold scan of {name} against a PyDriller traversal (messages and changed paths)",
        f"{lead:.0f} times faster; the traversal takes {peer:.0f} s",
    )


def peer(bench: Bench) -> Iterator[Row]:
    for name in WITH_PEER:
        tree = bench.clone(name, work_tree=True)
        # Its default touch mode asks git about single functions, and takes several times as long.
        hotspots = partial(bench.hotspots, tree, "--touch-mode=file", "--level=file", "--blend-churn")
        ours, theirs = side_by_side(bench.repeats, partial(bench.scan, tree), hotspots)
        yield f"Cold scan of {short(name)} against hotspots-cli", against(ours, theirs)


def functions(bench: Bench) -> Iterator[Row]:
    # The first is its quickest mode that reads history, and the second its quickest.
    modes = ("file", "none") if bench.peer else ()
    for name in WITH_PEER:
        tree = bench.clone(name, work_tree=True)
        ours, of_files, *theirs = side_by_side(
            bench.repeats,
            partial(bench.scan, tree, "--level=function"),
            partial(bench.scan, tree),
            *(partial(bench.hotspots, tree, "--format=json", f"--touch-mode={mode}") for mode in modes),
        )
        yield f"First function scan of {short(name)} against a cold file scan", against(ours, of_files)
        for mode, cost in zip(modes, theirs, strict=True):
            yield f"The same against hotspots-cli's, with `--touch-mode={mode}`", against(ours, cost)


def repeat(bench: Bench) -> Iterator[Row]:
    scan = partial(bench.scan, bench.clone(CURL), cache=bench.folder())
    scan()
    again, start = side_by_side(3 * bench.repeats, scan, partial(measure, [*BUGRANK, "--help"]))
    extra = again.seconds - start.seconds
    yield (
        "Repeat scan of the same commit, on curl",
        f"`--help` ({start.seconds:.2f} s) plus {extra:.2f} s",
    )


def incremental(bench: Bench) -> Iterator[Row]:
    repository, earlier = bench.clone(CURL), bench.folder()
    bench.scan(repository, "--rev", "HEAD~10", cache=earlier)
    warm, cold = side_by_side(
        bench.repeats,
        partial(bench.with_copy_of, earlier, partial(bench.scan, repository)),
        partial(bench.scan, repository),
    )
    yield "Scan after 10 new commits against a cold one, on curl", against(warm, cold)


def baseline(bench: Bench) -> Iterator[Row]:
    if not bench.baseline:
        raise RuntimeError("pass --baseline")
    for name in (PYTEST, VUE, CURL):
        scans = [partial(bench.scan, bench.clone(name), program=each) for each in (BUGRANK, [bench.baseline])]
        yield f"Cold scan of {short(name)} against the baseline", against(*side_by_side(bench.repeats, *scans))
        # The first of these fills each cache, and the median ignores it.
        repeats = [partial(scan, cache=bench.folder()) for scan in scans]
        yield "Repeat scan, likewise", against(*side_by_side(3 + 2 * bench.repeats, *repeats))


def growth_of(bench: Bench, title: str, command: str, *options: str) -> Iterator[Row]:
    seconds = []
    for commits in (50_000, 500_000):
        revision = bench.generated_until(commits)
        cost = bench.run(command, bench.generated_history, "--rev", revision, *options, watch=True)
        count = int(git(bench.generated_history, "rev-list", "--count", revision))
        seconds.append(cost.seconds)
        yield f"{title} of {count:,} generated commits", used(cost)
    yield f"{title}, from the first of those to the second", f"{seconds[1] / seconds[0]:.1f} times the time"


def growth(bench: Bench) -> Iterator[Row]:
    return growth_of(bench, "Cold scan", "scan")


def million(bench: Bench) -> Iterator[Row]:
    count = int(git(bench.generated_history, "rev-list", "--count", "HEAD"))
    yield f"Cold scan of {count:,} generated commits", used(bench.scan(bench.generated_history, watch=True))


def causes(bench: Bench) -> Iterator[Row]:
    def trace(repository: Path, *options: str, cache: Path) -> tuple[Cost, float]:
        """Also give the seconds for each fix."""
        output = bench.folder() / "causes.json"
        cost = bench.run("causes", repository, *options, "--format=json", "-o", output, cache=cache, watch=True)
        return cost, cost.seconds / max(len(json.loads(output.read_bytes())["fixes"]), 1)

    for name in LARGE:
        repository, cache = bench.clone(name), bench.folder()
        cost, ours = trace(repository, "--all", cache=cache)
        result = f"{against(cost, git_log(repository, '--numstat'))}; {cost.peak / 1e9:.2f} GB with git"
        yield f"Cold `causes --all` on {short(name)} against `git log --numstat -M`", result
        # PyDriller finds the history in the cache, so it pays for the tracing alone.
        _, theirs = trace(repository, "--method=pydriller", "--top=20", cache=cache)
        each = f"{theirs / ours:.0f} times faster ({1000 * ours:.1f} ms against {1000 * theirs:.0f} ms)"
        yield "Its time for each fix against `--method pydriller --top 20`", each


def causes_growth(bench: Bench) -> Iterator[Row]:
    return growth_of(bench, "Cold `causes --all`", "causes", "--all", "--format=csv")


def review(bench: Bench) -> Iterator[Row]:
    for name, code in ((PYTEST, "*.py"), (CURL, "*.c")):
        repository = bench.clone(name)
        # The branch is the last landing that changed code, as one commit. The cache has seen all but that.
        landing = git(repository, "rev-list", "-1", "--first-parent", "HEAD", "--", code)
        base, earlier = git(repository, "rev-parse", f"{landing}^"), bench.folder()
        fields = f"tree %T%nparent {base}%nauthor %an <%ae> %at +0000%ncommitter %cn <%ce> %ct +0000%n%n%s"
        text = git(repository, "log", "-1", f"--format={fields}", landing)
        branch = git(repository, "hash-object", "-t", "commit", "-w", "--stdin", stdin=f"{text}\n")
        bench.run("review", repository, "--rev", base, "--base", f"{base}^", cache=earlier)
        of_branch = partial(bench.run, "review", repository, "--rev", branch, "--base", base)
        warm, cold = side_by_side(
            bench.repeats, partial(bench.with_copy_of, earlier, of_branch), partial(bench.scan, repository)
        )
        yield f"`review` of a one-commit branch of {short(name)}, warm, against a cold scan", against(warm, cold)


def first_review(bench: Bench) -> Iterator[Row]:
    for name in LARGE:
        repository = bench.clone(name)
        (scan,) = side_by_side(bench.repeats, partial(bench.scan, repository))
        first = bench.run("review", repository, "--base", "HEAD~3")
        yield f"First `review` of three commits of {short(name)}, against a cold scan", against(first, scan)


def sweep(bench: Bench) -> Iterator[Row]:
    def review_of(files: int) -> Cost:
        repository = bench.folder()
        git(repository, "init", "-q")
        for message, has_check in (("Start", False), ("fix: refuse bad values", True), ("Simplify", False)):
            for number in range(files):
                check = f"    if is_bad_{number}(value):\n        raise Refused{number}()\n" if has_check else ""
                code = f"def step_{number}(value):\n{check}    return finish_{number}(value)\n"
                (repository / f"step_{number}.py").write_text(code)
            git(repository, "add", "-A")
            git(repository, "-c", "user.name=Ada", "-c", "user.email=ada@example.com", "commit", "-qm", message)
        return bench.run("review", repository, "--base", "HEAD^")

    files = 10 if bench.trial else 1000
    title = f"`review` of a commit that takes a check from {4 * files:,} files, against one of {files:,}"
    yield title, against(review_of(4 * files), review_of(files))


def ordered_share(bench: Bench) -> Iterator[Row]:
    for name in LARGE:
        share = float(subprocess.check_output([sys.executable, "-c", LINE_PASS, bench.clone(name)]))
        yield f"The CPU time of the pass over {short(name)}'s lines that stays on one core", f"{share:.0%}"


def explain(bench: Bench) -> Iterator[Row]:
    repository, cache = bench.clone(CURL), bench.folder()
    files = [f"lib/{name}.c" for name in ("url", "http", "multi", "ftp", "cookie", "transfer")]

    def ask(place: str) -> Cost:
        return measure([*BUGRANK, "explain", place, "--repo", repository], {"BUGRANK_CACHE_DIR": str(cache)})

    def median_at(line: int) -> Cost:
        asked = iter(files[1:])
        return side_by_side(len(files) - 1, lambda: ask(f"{next(asked)}:{line}"))[0]

    (cold,) = side_by_side(bench.repeats, partial(bench.scan, repository))
    yield "First `explain PATH:LINE` on curl, against a cold scan", against(ask(f"{files[0]}:300"), cold)
    yield "Warm, on a file that it has not read", against(median_at(300), cold)
    yield "Warm, on another line of a file that it has read", against(median_at(200), cold)
    client = [sys.executable, "-c", MCP_CLIENT, str(repository), *(f"{f}:{line}" for line in (300, 100) for f in files)]
    seconds = json.loads(subprocess.check_output(client, env=os.environ | {"BUGRANK_CACHE_DIR": str(cache)}))
    for source, part in (("the cache", seconds[1 : len(files)]), ("memory", seconds[len(files) :])):
        served = cold._replace(seconds=statistics.median(part))
        yield f"Through the running server, with that file's past in {source}", against(served, cold)


def backports(bench: Bench) -> Iterator[Row]:
    repository, heads, earlier = clone_of(bench.clones, OVS), BRANCHES[OVS], bench.folder()
    of_branch = partial(bench.run, "backports", repository, "--rev", heads["branch-3.3"], "--from")
    cold = of_branch(f"{heads['main']}~10", cache=earlier)
    tracing = bench.run("causes", repository, "--rev", heads["main"], "--all")
    yield "Cold `backports` on ovs's branch-3.3, against a cold `causes --all`", against(cold, tracing)
    warm, scan = side_by_side(
        bench.repeats,
        partial(bench.with_copy_of, earlier, partial(of_branch, heads["main"])),
        partial(bench.scan, repository, "--rev", heads["main"]),
    )
    yield "The same after ten new upstream commits, against a cold scan", against(warm, scan)


def fleet(bench: Bench) -> Iterator[Row]:
    names = ([CURL] if bench.trial else [*CORPUS]) * 2
    (listing := bench.folder() / "list").write_text("\n".join(str(bench.new_clone(name)) for name in names))

    def run(workers: int, *prefix: str) -> tuple[Cost, Path]:
        folder = bench.folder()
        command = [*prefix, *BUGRANK, "fleet", listing, "--output-dir", folder / "out", "--workers", workers]
        return measure(command, {"BUGRANK_CACHE_DIR": str(folder / "cache")}), folder

    (one, _), (two, folder) = run(1), run(2)
    gain = one.seconds / two.seconds
    yield (
        f"Fleet of {len(names)} repositories (the corpus twice), two workers against one",
        f"{gain:.2f} times faster ({two.seconds:.1f} s, {one.seconds:.1f} s; "
        f"{two.cpu / two.seconds:.2f} and {one.cpu / one.seconds:.2f} cores busy)",
    )
    if shutil.which("taskset"):
        # A scan runs git beside Python, so a lone worker borrows from the core that the second would get.
        held, _ = run(1, "taskset", "--cpu-list", str(min(os.sched_getaffinity(0))))
        gain = held.seconds / two.seconds
        yield "The same, with the lone worker held to one core", f"{gain:.2f} times faster"
    cache, result = megabytes(folder / "cache") / len(names), megabytes(folder / "out/results") / len(names)
    share = f"{two.cpu / len(names):.1f} s of CPU, {cache:.1f} MB of cache, {1024 * result:.0f} kB of result"
    yield "A repository in that fleet", f"{share}; the largest process {two.peak / 1e9:.2f} GB"


def parts(bench: Bench) -> Iterator[Row]:
    repository = bench.clone(CURL)
    messages = subprocess.check_output([*GIT, "-C", str(repository), "log", "-z", "--format=%B"])
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    detector = float(subprocess.check_output([sys.executable, "-c", DETECTOR], input=messages, env=one_thread))
    share = detector / bench.scan(repository).cpu
    yield "The fix detector, on curl", f"{detector:.2f} s, {share:.0%} of the cold scan's CPU time"
    modules = {"Python": "sys", "NumPy": "numpy", "GitPython": "git", "scikit-learn": "sklearn.base"}
    imports = [partial(measure, [sys.executable, "-c", f"import {module}"]) for module in modules.values()]
    bare, *costs = side_by_side(bench.repeats, *imports)
    each = [f"{name} {c.seconds - bare.seconds:.2f} s" for name, c in zip([*modules][1:], costs, strict=True)]
    yield "Importing", ", ".join(each)


QUICK = (raw, peer, functions, incremental, repeat)
OTHERS = (
    baseline,
    numstat,
    pydriller,
    growth,
    million,
    causes,
    causes_growth,
    review,
    first_review,
    sweep,
    ordered_share,
    explain,
    backports,
    fleet,
    parts,
)
MEASURES = {each.__name__.replace("_", "-"): each for each in (*QUICK, *OTHERS)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=[], help="without this or --quick, all")
    quick = [each.__name__ for each in QUICK]
    parser.add_argument("--quick", action="store_true", help=f"about five minutes: {', '.join(quick)}")
    parser.add_argument("--repeats", type=int, default=3, help="for short runs; long ones are timed once")
    parser.add_argument("--peer", type=os.path.abspath, help="hotspots-cli's program")
    parser.add_argument("--baseline", metavar="PROGRAM", help="another install of bugrank, to compare with")
    parser.add_argument("--generated", type=Path, metavar="FOLDER")
    parser.add_argument("--trial", action="store_true", help="small inputs, only to see that each row works")
    args, failed = parser.parse_args(), False
    chosen = [*quick, *args.measures] if args.quick else args.measures
    chosen = chosen or [name for name in MEASURES if args.baseline or name != "baseline"]
    print(f"{usable_cores()} cores, Python {sys.version.split()[0]}, {git(Path.cwd(), '--version')}.", end=" ")
    print("A trial on small inputs." if args.trial else f"Short runs are medians of {args.repeats}.")
    print("\n| Measure | Result |\n|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.clones, Path(scratch), args.repeats, args.trial, args.peer, args.baseline, args.generated)
        for name in dict.fromkeys(chosen):
            try:
                for row in MEASURES[name](bench):
                    print(f"| {' | '.join(row)} |", flush=True)
            except (RuntimeError, OSError, subprocess.CalledProcessError) as error:
                print(f"| {name} | not measured: {' '.join(str(error).split())} |", flush=True)
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
