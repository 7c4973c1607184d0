"""The commit graph, in the order in which commits reached the main line."""

from collections.abc import Container, Generator, Iterable, Iterator, Sequence
from typing import IO, NamedTuple

from bugrank.common.wording import LAST_DATE
from bugrank.miners.git.process import Git

MAX_MESSAGE_BYTES = 256 * 2**10
_FORMAT, _FIELDS = "%P%x00%ct%x00%at%x00%an <%ae>%x00%B%x00", 5
# Batches start small, so that work on them starts early, and grow, since each costs a few processes.
_FIRST_BATCH, LARGEST_BATCH = 500, 8000
_BLOCK_BYTES = 2**16


class CommitBatch(NamedTuple):
    """Each list has an entry for each commit."""

    ids: list[list[bytes]]  # its own, then its parents'
    times: list[int]
    authored: list[int]
    authors: list[bytes]
    messages: list[bytes]  # one that was cut has a byte more than MAX_MESSAGE_BYTES


def read_commits(git: Git, heads: Iterable[str], known: str | None = None, *options: str) -> Generator[CommitBatch]:
    """The commits that the heads reach and `known` does not, newest first. Wrong dates can let known ones through."""
    asked = "".join(f"{each}\n" for each in [*heads, *([f"^{known}"] if known else [])]).encode()
    with git.stream("rev-list", "--encoding=UTF-8", f"--format={_FORMAT}", *options, "--stdin", stdin=asked) as output:
        yield from parse_commits(output)


def parse_commits(output: IO[bytes]) -> Iterator[CommitBatch]:
    pending: list[bytes] = []
    rest, size = b"", _FIRST_BATCH
    while block := output.read(_BLOCK_BYTES):
        *fields, rest = (rest + block).split(b"\0")
        rest = rest[: MAX_MESSAGE_BYTES + 1]
        pending += fields
        if len(pending) >= size * _FIELDS:
            yield _take_whole(pending)
            size = min(size * 3 // 2, LARGEST_BATCH)
    if len(pending) >= _FIELDS:
        yield _take_whole(pending)


def _take_whole(fields: list[bytes]) -> CommitBatch:
    """Remove the commits whose fields have all arrived."""
    end = len(fields) - len(fields) % _FIELDS
    headers, times, authored, authors, messages = (fields[first:end:_FIELDS] for first in range(_FIELDS))
    del fields[:end]
    return CommitBatch(
        [header.split()[1:] for header in headers],
        _seconds(times),
        _seconds(authored),
        authors,
        [message[: MAX_MESSAGE_BYTES + 1] for message in messages],
    )


def _seconds(dates: list[bytes]) -> list[int]:
    seconds = [int(date[:18]) if date.isdigit() else 0 for date in dates]
    return seconds if max(seconds) <= LAST_DATE else [min(each, LAST_DATE) for each in seconds]


def newest_on_main_line(git: Git, head: str, among: Container[bytes]) -> bytes | None:
    if head.encode() in among:
        return head.encode()
    with git.stream("rev-list", "--first-parent", head) as output:
        return next((line.strip() for line in output if line.strip() in among), None)


def first_parents(git: Git, tips: list[bytes], known: str) -> dict[bytes, bytes]:
    """Follow first parents from each tip, at least until `known` reaches them."""
    if not tips:
        return {}
    listed = git.run("rev-list", "--first-parent", "--parents", "--stdin", f"^{known}", stdin=b"\n".join(tips) + b"\n")
    return {ids[0]: ids[1] for ids in map(bytes.split, listed.splitlines()) if len(ids) > 1}


class LandingOrder(NamedTuple):
    commits: list[int]
    main_line: list[int]
    brought: dict[int, int]  # by merge: it brought in so many commits, just before it


def in_landing_order(parents: Sequence[Sequence[int]], head: int) -> LandingOrder:
    """Put numbered commits oldest first, each merge right after the commits that it brought in.

    A parent with a negative number has landed already. The order depends on the graph alone, so that an earlier
    revision's order is a prefix of this one.
    """
    main_line, is_placed, tip = [], bytearray(len(parents)), head
    while tip >= 0:
        main_line.append(tip)
        is_placed[tip] = True
        tip = parents[tip][0] if parents[tip] else -1
    order: list[int] = []
    brought = {}
    for landing in reversed(main_line):
        if len(parents[landing]) < 2:
            order.append(landing)
            continue
        stack = [(landing, 0, len(order))]
        while stack:
            commit, visited, branch_start = stack.pop()
            if visited == 1:
                branch_start = len(order)
            if visited == len(parents[commit]):
                if visited > 1:
                    brought[commit] = len(order) - branch_start
                order.append(commit)
                continue
            stack.append((commit, visited + 1, branch_start))
            if (parent := parents[commit][visited]) >= 0 and not is_placed[parent]:
                is_placed[parent] = True
                stack.append((parent, 0, len(order)))
    return LandingOrder(order, main_line, brought)
