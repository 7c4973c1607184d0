"""The report of `bugrank commits`."""

from bugrank.common.wording import count, shortened
from bugrank.documents.commits import CommitRow, CommitsDocument
from bugrank.reports.formats import Report, Screen, Sheet
from bugrank.reports.notebook import Excerpt, View


def _draw(screen: Screen, document: CommitsDocument) -> None:
    commits = document["commits"]
    for commit in commits:
        verdict = ("fix", "bold red") if commit["fix"] else (" - ", "")
        subject = shortened(commit["subject"], max(screen.width - 26, 20))
        screen.line((commit["sha"][:10], "yellow"), f" {commit['landed'][:10]} ", verdict, f" {subject}")
        screen.paragraph(commit["reason"] + "".join(f" [{key}]" for key in commit["issues"]), 26, "dim")
    screen.line()
    screen.line(_tally(commits))


def _tally(commits: list[CommitRow]) -> str:
    return f"{count(sum(commit['fix'] for commit in commits), 'fix')} in {count(len(commits), 'commit')}."


def view(document: CommitsDocument) -> View:
    commits = document["commits"]
    return View([_tally(commits)], [Excerpt("commits", commits, ["sha", "landed", "subject", "fix", "reason"])])


REPORT = Report(_draw, lambda document: Sheet(CommitRow.__annotations__, document["commits"]))
