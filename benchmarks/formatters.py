"""Run real formatters over real projects, and list the lines that bugrank takes for changed code.

    python -m benchmarks.formatters CLONES [FORMATTER ...] [--show N]

Each formatter must be on the PATH. It runs on a copy, in another style than the project's own.
"""

import argparse
import shlex
import subprocess
import tempfile
from pathlib import Path

from benchmarks.corpus import CORPUS, clone_of
from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.reading import read_commit
from bugrank.miners.lines.texts import Texts
from bugrank.study.study import open_study

# For each formatter: the project, its folder, the ending of the files, and the command.
RUNS = {
    "black": ("sqlalchemy/sqlalchemy", "lib/sqlalchemy/sql", "py", "black -q -C -l 120"),
    "ruff": (
        "pytest-dev/pytest",
        "src",
        "py",
        """ruff format -q --line-length 60 --config "format.quote-style='single'" """,
    ),
    "prettier": ("vuejs/core", "packages/runtime-core/src", "ts", "prettier --log-level error --print-width 100 -w"),
    "gofmt": ("gohugoio/hugo", "hugolib", "go", "gofmt -w"),
    "rustfmt": ("tokio-rs/tokio", "tokio/src/sync", "rs", "rustfmt --edition 2021 --config max_width=60"),
    "clang-format": ("curl/curl", "lib/vtls", "c", "clang-format -i"),
}


def commit_all(folder: str) -> None:
    for command in ("add -A", "-c user.name=benchmark -c user.email= commit -qm step"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)


def measure(clones: Path, formatter: str, shown: int) -> None:
    name, inside, ending, command = RUNS[formatter]
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", f"{CORPUS[name]}:{inside}"], cwd=clone_of(clones, name))
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        files = sorted(Path(folder).rglob(f"*.{ending}"))
        if formatter == "gofmt":  # it has only one style, so first spoil that
            for file in files:
                file.write_bytes(spoiled_go(file.read_bytes()))
        subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
        commit_all(folder)
        subprocess.run([*shlex.split(command), *files], cwd=folder, check=True)
        commit_all(folder)
        with open_study(folder, cache=False) as study:
            code = ChangedCode(read_commit(study.history, len(study.history.log) - 1))
            counts = study.repository.refs.run("diff", "--numstat", "HEAD^", "HEAD").splitlines()
            in_diff = sum(int(row.split()[0]) for row in counts)
            print(f"| {formatter} | {name} | {in_diff:,} | {len(code.added):,} | {len(code.removed):,} |", flush=True)
            for line in changed_lines(code)[:shown]:
                print("   ", line)


def spoiled_go(source: bytes) -> bytes:
    """Respell the lines that surely stand outside a raw string."""
    parts = source.split(b"`")
    for old, new in (
        (b"\n\t", b"\n  "),
        (b" := ", b":="),
        (b"if err != nil {", b"if (err!=nil){"),
        (b"nil\n", b"nil;\n"),
    ):
        parts[::2] = [part.replace(old, new) for part in parts[::2]]
    return b"`".join(parts)


def changed_lines(code: ChangedCode) -> list[str]:
    log, found = code.history.log, []
    edits = code.authorship.edit_of_place[[*code.added_at, *code.removed_at]].tolist()
    for edit, text in Texts(code.authorship).read(edits).items():
        for sign, file, lines in (("-", text.old, code.removed), ("+", text.new, code.added)):
            path = log.paths[log.edits.path[edit]]
            found += [f"{path}:{at + 1} {sign} {file.texts[at].strip().decode()}" for at in file.positions(lines)]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("formatters", nargs="*", metavar="FORMATTER")
    parser.add_argument("--show", type=int, default=0, help="print so many of the lines that are left")
    args = parser.parse_args()
    print(
        "| Formatter | Project | Lines in git's diff | Taken for added code | For removed code |\n|---|---|--:|--:|--:|"
    )
    for formatter in args.formatters or RUNS:
        measure(args.clones, formatter, args.show)


if __name__ == "__main__":
    main()
