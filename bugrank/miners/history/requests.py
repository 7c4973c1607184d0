"""The number of the pull request by which a commit landed, as forges write it into the message."""

import re

from bugrank.miners.history.log import subject_of

_IN_SUBJECT = re.compile(
    r"^Merge pull request #(\d{1,9})\b"  # GitHub, Bitbucket Server
    r"|^Merged PR (\d{1,9}):"  # Azure DevOps
    r"|^(?:Auto|Rollup) merge of #(\d{1,9})\b"  # bors
    r"|\((?:pull request )?[#!](\d{1,9})\)$"  # a squash; Bitbucket's merge
)
_IN_BODY = re.compile(r"^(?:See merge request \S*!|PR-URL: \S+/pull/)(\d{1,9})\s*$", re.M)  # GitLab; Node.js


def request_number(message: str) -> int | None:
    found = _IN_SUBJECT.search(subject_of(message)) or _IN_BODY.search(message)
    return int(found[found.lastindex or 0]) if found else None
