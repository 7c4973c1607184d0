"""The code that the pages of `review` and `gate` show. No other format holds source code."""

from typing import NotRequired, TypedDict

from bugrank.documents.causes import DatedCommit

# What a page holds at most. A diff's limits are in changes/excerpts.py.
MOST_EXCERPTS = 100


class DiffLine(TypedDict):
    sign: str  # "+", "-", or " " for a line that did not change
    number: int  # a removed line's is the base's, and any other's is the revision's
    text: str


class Excerpt(TypedDict):
    """The diff from the base, around the lines of a place or a note."""

    path: str
    line: int
    end_line: int
    commits: list[DatedCommit]  # those that changed the lines, oldest first, as far as that is known
    diff: list[DiffLine]
    left_out: int  # removed lines for which the diff has no room


class WithExcerpts(TypedDict):
    excerpts: NotRequired[list[Excerpt]]
