"""What a merge wrote itself, as in resolving a conflict."""

import re

from bugrank.extractors.endings import is_source
from bugrank.miners.git.diffs import unquoted
from bugrank.miners.git.repository import Repository, decode_path

_FILE = re.compile(rb"^diff --combined (.*)\n(?:(?!@@@|diff --).*\n)*+((?:(?!diff --).*\n)*+)", re.M)
_HUNK = re.compile(rb"^(@@@+) .*? \+(\d+).*\n((?:[-+ \\].*\n)*+)", re.M)


def without_own_lines(repository: Repository, merge: str) -> dict[bytes, bytes]:
    """Give each source file as it would be without the merge's lines that none of its parents had."""
    patch = repository.objects.run("diff-tree", "-r", "-c", "-p", "-M", "-U1", "--no-commit-id", merge)
    found = {}
    for quoted, hunks in _FILE.findall(patch):
        path, own = unquoted(quoted), _own_lines(hunks)
        if own and is_source(decode_path(path)) and (content := repository.read_file(merge, decode_path(path))):
            lines = enumerate(content.split(b"\n"), 1)
            found[path] = b"\n".join(line for number, line in lines if number not in own)
    return found


def _own_lines(hunks: bytes) -> set[int]:
    """A line of a combined diff has a sign for each parent. It is in the merge unless one of those is a minus."""
    own = set()
    for marks, first_line, body in _HUNK.findall(hunks):
        parents = len(marks) - 1
        signs = [line[:parents] for line in body.split(b"\n")[:-1] if not line.startswith(b"\\")]
        in_merge = (sign for sign in signs if b"-" not in sign)
        own |= {number for number, sign in enumerate(in_merge, int(first_line)) if sign == b"+" * parents}
    return own
