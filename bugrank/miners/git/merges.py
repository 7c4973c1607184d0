"""What a merge did itself, as in resolving a conflict."""

import re
from collections import defaultdict

from bugrank.extractors.notebooks import is_notebook
from bugrank.miners.git.diffs import unquoted
from bugrank.miners.git.repository import decode_path
from bugrank.miners.git.scratch import Scratch

_FILE = re.compile(rb"^diff --combined (.*)\n((?:(?!@@@|diff --).*\n)*+)((?:(?!diff --).*\n)*+)", re.M)
_HUNK = re.compile(rb"^(@@@+) .*? \+(\d+).*\n((?:[-+ \\].*\n)*+)", re.M)
_BLOBS = re.compile(rb"^index ([\w,]+)\.\.(\w+)", re.M)


def without_own_work(scratch: Scratch, merge: str) -> str | None:
    """Write a merge's tree less the lines that no parent had, and with those that all had. None if that is its own."""
    repository, blobs = scratch.repository, {}
    patch = repository.objects.run("diff-tree", "-r", "-c", "-p", "-M", "-U1", "--full-index", "--no-commit-id", merge)
    for quoted, header, hunks in _FILE.findall(patch):
        path, ids = decode_path(unquoted(quoted)), _BLOBS.search(header)
        if ids is None or re.search(rb"^(?:new file |deleted file )?mode .*1[26]0000", header, re.M):
            continue
        parents = [blob for blob in ids[1].decode().split(",") if blob.strip("0")]
        written, dropped = _own_lines(hunks)
        content = repository.read_blob(ids[2].decode())
        if content is not None and not hunks and b"\nBinary files differ" not in header:
            continue
        if content is None or not hunks or not parents or ((written or dropped) and is_notebook(path)):
            # It is new or deleted, or its lines cannot be taken apart.
            blobs[path] = parents[0] if parents else ""
        elif written or dropped:
            lines = []
            for number, line in enumerate(content.split(b"\n"), 1):
                lines += dropped.get(number, [])
                lines += [] if number in written else [line]
            blobs[path] = scratch.write("blob", b"\n".join(lines))
    return scratch.tree_with(merge, blobs) if blobs else None


def _own_lines(hunks: bytes) -> tuple[set[int], dict[int, list[bytes]]]:
    """Give the numbers of the lines that the merge wrote, and the lines that it dropped before each number."""
    written, dropped = set(), defaultdict(list)
    for marks, first_line, body in _HUNK.findall(hunks):
        parents, number = len(marks) - 1, int(first_line)
        for line in body.split(b"\n")[:-1]:
            signs = line[:parents]  # one for each parent
            if signs == b"-" * parents:
                dropped[number].append(line[parents:])
            elif signs == b"+" * parents:
                written.add(number)
            number += b"-" not in signs and not line.startswith(b"\\")
    return written, dropped
