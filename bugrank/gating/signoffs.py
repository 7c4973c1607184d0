"""The sign-off file: a line for each accepted change, and for each fix that a branch does without."""

from __future__ import annotations

import contextlib
import json
import os
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from bugrank.common.errors import BugrankError
from bugrank.common.settings import SIGN_OFF_FILE
from bugrank.extractors.text import decode
from bugrank.miners.git.diffs import versions_of
from bugrank.miners.git.repository import UNFILTER, Repository

FILE = SIGN_OFF_FILE
REASON_PLACEHOLDER = "why it is safe"
VERSION = 3
# Git merges two insertions only if a line that neither side touched lies between them.
_SLOTS = 32
_EMPTY = [
    "# Signed off with `bugrank accept`. An entry lapses when what it accepts changes.",
    "# The numbered lines keep entries apart, so that branches merge.",
    "version 1",
    *(f"#{slot}" for slot in range(_SLOTS)),
]
_CONFLICT = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
_COMMIT_ID = re.compile("[0-9a-fA-F]{40,64}")
_MOST_VERSIONS_READ = 100
_VERSION_LINE = re.compile(r"version\s+([0-9]{1,9})")


class SignOff(NamedTuple):
    change: dict[str, str]  # the fingerprint of each path
    reason: str
    by: str = ""
    at: str = ""  # ISO 8601
    base: str = ""  # the commit that the change was to land on


class Decline(NamedTuple):
    fix: str  # the upstream commit's id
    subject: str  # for those who read the file
    reason: str
    by: str = ""
    at: str = ""


Entry = SignOff | Decline
# The first version of the file that has each kind. A file is raised only as far as its entries need.
_VERSION_WITH = {SignOff: 2, Decline: 3}


def entries(content: bytes | None) -> list[Entry]:
    return [entry for _, entry in _read(content) if entry]


def parse(content: bytes | None) -> list[SignOff]:
    return [entry for entry in entries(content) if isinstance(entry, SignOff)]


def at_commit(repository: Repository, commit: str) -> list[SignOff]:
    return parse(_content_at(repository, commit))


def added_between(repository: Repository, earlier: str, later: str) -> list[SignOff]:
    """List the sign-offs that one commit has and another lacks."""
    added = entries_added(repository.read_file(earlier, FILE), _content_at(repository, later))
    return [entry for entry in added if isinstance(entry, SignOff)]


def entries_added(before: bytes | None, after: bytes | None) -> list[Entry]:
    """Only the new lines are read, so the old ones cost next to nothing, and may be damaged."""
    old = set(_lines(before))
    new = ((number, line) for number, line in enumerate(_lines(after), 1) if line not in old)
    return [entry for number, line in new if (entry := _entry_on(line, number))]


def was_committed(repository: Repository, entry: SignOff, commit: str) -> bool:
    """Tell whether an entry is in the file at a commit, or was before: a revert can take it out with its change."""
    edits = versions_of(repository, FILE, entry.base, commit, _MOST_VERSIONS_READ)
    fingerprint = next(iter(entry.change.values()))
    for _, content in repository.read_blobs(blob for _, blob in edits if blob):
        with contextlib.suppress(BugrankError):  # an old version may be damaged
            if any(_entry_on(line, 0) == entry for line in _lines(content) if fingerprint in line.lower()):
                return True
    return False


def declined_fixes(repository: Repository, commit: str, with_uncommitted: bool = False) -> dict[str, Decline]:
    """Give the fixes that a commit's branch does without, by their ids."""
    contents = [_content_at(repository, commit)]
    if with_uncommitted and repository.work_tree:
        contents.append(in_work_tree(repository.work_tree))
    return {entry.fix: entry for content in contents for entry in entries(content) if isinstance(entry, Decline)}


def _content_at(repository: Repository, commit: str) -> bytes | None:
    content = repository.read_file(commit, FILE)
    if content is None and repository.has_file(commit, FILE):
        raise BugrankError(f"the clone lacks {FILE} as of {commit[:10]}. {UNFILTER}")
    return content


def described(entry: Entry) -> str:
    """Give the reason, with who signed and when."""
    signed = ", ".join(filter(None, (entry.by.partition(" <")[0], entry.at[:10])))
    return f"{entry.reason} ({signed})" if signed else entry.reason


def with_added(content: bytes | None, new: Entry) -> bytes:
    """Add an entry, in place of an older one for the same thing. Every other line stays."""
    kept = [line for line, entry in _read(content) if not entry or entry[0] != new[0]]
    needed = _VERSION_WITH[type(new)]
    lines = [f"version {needed}" if (_version_in(line) or needed) < needed else line for line in kept]
    slot = f"#{zlib.crc32(json.dumps(new[0], sort_keys=True).encode()) % _SLOTS}"
    lines.insert(next((at + 1 for at, line in enumerate(lines) if line.strip() == slot), len(lines)), _line(new))
    end = "\r\n" if content and b"\r\n" in content else "\n"
    return "".join(line + end for line in lines).encode()


def in_work_tree(root: Path) -> bytes | None:
    """Read the file of sign-offs, committed or not."""
    target = root / FILE
    if os.path.islink(target) or (target.exists() and not target.is_file()):
        raise BugrankError(f"{FILE} is a link, or not a plain file. Put a plain file in its place, or remove it.")
    try:
        return target.read_bytes() if target.exists() else None
    except OSError as error:
        raise BugrankError(f"cannot read {FILE}: {error.strerror}. Check its permissions.") from error


def _line(entry: Entry) -> str:
    fields = {key: value for key, value in entry._asdict().items() if value}
    line = json.dumps(fields, ensure_ascii=False)
    return line if line.isprintable() else json.dumps(fields)


def _version_in(line: str) -> int | None:
    found = _VERSION_LINE.fullmatch(line.strip().lstrip("\ufeff"))
    return int(found[1]) if found else None


def _lines(content: bytes | None) -> list[str]:
    text = decode(content).rstrip("\x1a").rstrip() if content else ""
    return re.sub("\r+\n?", "\n", text).split("\n") if text else _EMPTY


def _read(content: bytes | None) -> list[tuple[str, Entry | None]]:
    lines = [(line, _entry_on(line, number)) for number, line in enumerate(_lines(content), 1)]
    if all(_version_in(line) is None for line, _ in lines):
        raise BugrankError(f"{FILE} does not give its version. Add the line `version {VERSION}` at the top.")
    return lines


def _entry_on(line: str, number: int) -> Entry | None:
    bare = line.strip().lstrip("\ufeff")
    if (version := _version_in(line)) is not None:
        if version > VERSION:
            raise BugrankError(
                f"{FILE} has version {version}, and this bugrank reads up to {VERSION}. Upgrade bugrank."
            )
        return None
    if bare.startswith(_CONFLICT):
        raise BugrankError(
            f"{FILE}, line {number}, is a merge conflict. Delete the marker lines, and keep both sides' entries."
        )
    return _entry(bare, number) if bare and not bare.startswith("#") else None


def _entry(line: str, number: int) -> Entry | None:
    """None is the sign-off of a single file, which stored files may hold. It clears nothing."""
    with contextlib.suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
        fields = json.loads(line)
        signature = fields["reason"], str(fields.get("by") or ""), str(fields.get("at") or "")
        if fields["reason"].strip() and "path" in fields:
            return None
        if fields["reason"].strip() and _COMMIT_ID.fullmatch(fields.get("fix", "")):
            return Decline(fields["fix"].lower(), str(fields.get("subject") or ""), *signature)
        change = {path: fingerprint.lower() for path, fingerprint in fields["change"].items()}
        if change and fields["reason"].strip():
            base = fields.get("base", "")
            return SignOff(change, *signature, base if _COMMIT_ID.fullmatch(base) else "")
    raise BugrankError(
        f"{FILE}, line {number}, is not a sign-off, which has a reason, and a change or a fix. Delete that line, "
        "and run `bugrank accept` again."
    )
