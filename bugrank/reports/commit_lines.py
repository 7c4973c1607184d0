"""Commits in a table: the id, the day and the subject."""

import textwrap
from collections.abc import Sequence

from bugrank.common.wording import one_line, shortened
from bugrank.documents.causes import ChainStep, DatedCommit
from bugrank.reports.formats import Screen

_ROLES = {"fix": "fixed", "follow-up": "fixed again", "revert": "reverted", "retry": "tried again"}
_SUBJECT_COLUMN, _LONGEST_SUBJECT = 24, 160


def draw_commit(
    screen: Screen, lead: int | str, commit: DatedCommit, issues: Sequence[str] = (), after: str = ""
) -> None:
    """Write a commit after an indent or a label. The subject gives way to what follows it."""
    lead = " " * lead if isinstance(lead, int) else lead
    subject, room = one_line(commit["subject"]), screen.width - len(lead) - 22
    if unseen := [key for key in issues if key not in subject[: room - len(after) - 20]]:
        after = f" [{' '.join(unseen[:2])}{' ...' if unseen[2:] else ''}]{after}"
    subject = shortened(subject, max(room - len(after), 20))
    screen.line(lead, (commit["sha"][:10], "yellow"), f" {commit['landed'][:10]} {subject}", (after, "cyan"))


def draw_whole_commit(screen: Screen, commit: DatedCommit, issues: Sequence[str]) -> None:
    """Write a commit with its subject wrapped, where there is room for that."""
    subject = shortened(one_line(commit["subject"]), _LONGEST_SUBJECT)
    unseen = " ".join(key for key in issues if key not in subject)
    text = f"{subject} [{unseen}]" if unseen else subject
    first, *rest = textwrap.wrap(text, max(screen.width - _SUBJECT_COLUMN, 20), break_on_hyphens=False) or [""]
    screen.line("  ", (commit["sha"][:10], "yellow"), f" {commit['landed'][:10]} {first}")
    for part in rest:
        screen.line(" " * _SUBJECT_COLUMN, part)


def draw_chain(screen: Screen, steps: Sequence[ChainStep], limit: int | None) -> None:
    """Write a chain from its start. One that is too long loses its oldest steps."""
    shown = steps[-limit:] if limit else steps
    for step in shown:
        more = f" (after {len(steps) - len(shown):,} more)" if step is shown[0] and len(shown) < len(steps) else ""
        draw_commit(screen, f"  {_ROLES[step['role']]:<12}", step, after=more)


def draw_more(screen: Screen, indent: int, hidden: int) -> None:
    if hidden:
        screen.paragraph(f"and {hidden:,} more, which --all lists", indent, "dim")
