"""Issues from trackers and their exports, and the commits and files that they name."""

from bugrank.miners.trackers.issue import Issue, IssueSet
from bugrank.miners.trackers.links import OPTIMISM_NOTE, IssueLinks, IssueVerdict, LinkCounts, link_commits
from bugrank.miners.trackers.loading import load_issues
from bugrank.miners.trackers.named_files import open_bugs
from bugrank.miners.trackers.rules import BugRules, unknown_names
from bugrank.miners.trackers.sources import is_live

__all__ = [
    "OPTIMISM_NOTE",
    "BugRules",
    "Issue",
    "IssueLinks",
    "IssueSet",
    "IssueVerdict",
    "LinkCounts",
    "is_live",
    "link_commits",
    "load_issues",
    "open_bugs",
    "unknown_names",
]
