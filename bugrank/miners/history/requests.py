"""The number of the pull request by which a commit landed, as forges write it into the message."""

import re
from collections.abc import Collection

from bugrank.miners.history.log import Log, subject_of

_IN_SUBJECT = re.compile(
    r"^Merge pull request #(\d{1,9})\b"  # GitHub, Bitbucket Server
    r"|^Merged PR (\d{1,9}):"  # Azure DevOps
    r"|^(?:Auto|Rollup) merge of #(\d{1,9})\b"  # bors
    r"|\((?:pull request )?[#!](\d{1,9})\)$"  # a squash; Bitbucket's merge
)
_IN_BODY = re.compile(r"^(?:See merge request \S*!|PR-URL: \S+/pull/)(\d{1,9})\s*$", re.M)  # GitLab; Node.js
# One search for each, since a pattern that starts with plain text is far quicker.
_NUMBERS = [re.compile(lead + rb"(\d{1,9})") for lead in (b"#", b"!", b"/pull/", b"Merged PR ")]


def request_number(message: str) -> int | None:
    found = _IN_SUBJECT.search(subject_of(message)) or _IN_BODY.search(message)
    return int(found[found.lastindex or 0]) if found else None


def landings_of_requests(log: Log, numbers: Collection[int]) -> dict[int, list[int]]:
    """List the commits that landed under each of these numbers, oldest first."""
    mentions = (found for pattern in _NUMBERS for found in pattern.finditer(log.message_text.data)) if numbers else ()
    landings: dict[int, list[int]] = {}
    for commit in sorted(set(log.commits_at([each.start() for each in mentions if int(each[1]) in numbers]).tolist())):
        if (number := request_number(log.messages[commit])) is not None and number in numbers:
            landings.setdefault(number, []).append(commit)
    return landings
