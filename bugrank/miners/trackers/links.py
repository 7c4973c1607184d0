"""Link commits to issues once, then say what the links prove at any cut-off."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bugrank.common.wording import count
from bugrank.miners.trackers.issue import Issue, IssueSet
from bugrank.miners.trackers.references import ISSUE_URL, Reference, Weight, in_message, in_pull_request
from bugrank.miners.trackers.rules import BugRules, classify

OPTIMISM_NOTE = "Issue types and labels are today's, so a back-test with issues is slightly optimistic."


@dataclass(frozen=True)
class IssueVerdict:
    """`reported` is when the earliest of the commit's bugs was created."""

    fix: bool
    reason: str
    reported: int | None = None


@dataclass(frozen=True)
class LinkCounts:
    """`unknown_commits` counts the commit ids that the tracker cites and the history lacks."""

    issues: int
    linked_issues: int
    linked_commits: int
    unknown_commits: int

    def __str__(self) -> str:
        text = (
            f"Linked {self.linked_issues:,} of {count(self.issues, 'issue')} to {count(self.linked_commits, 'commit')}."
        )
        if not self.issues:
            text += " The source has none that had been created by this revision's date."
        elif not self.linked_commits:
            text += " Check that they are this project's, and that its commits cite them."
        if self.unknown_commits:
            text += f" Unlinked: {count(self.unknown_commits, 'cited commit')} that this history lacks."
        return text


class _Link(NamedTuple):
    reference: Reference
    issue: Issue | None  # None if the export lacks it
    through: Issue | None = None  # the pull request that cites it


class IssueLinks:
    """The issues of each commit, by the commit's index. Each answer is as of a time."""

    def __init__(self, links: dict[int, list[_Link]], issues: IssueSet, lost: list[tuple[Issue, str]]):
        self._links, self._issues, self._lost = links, issues, lost

    def keys_at(self, index: int, as_of: int) -> tuple[str, ...]:
        if index not in self._links:
            return ()
        return tuple(dict.fromkeys(link.issue.key for link in self._visible(index, as_of) if link.issue))

    def verdicts(self, as_of: int, rules: BugRules, among: Container[int] | None = None) -> dict[int, IssueVerdict]:
        """The commits that their issues prove to be fixes, or prove not to be. The rest are left to their message."""
        return {
            index: verdict
            for index in self._links
            if (among is None or index in among) and (verdict := _judge(self._visible(index, as_of), as_of, rules))
        }

    def counts(self, as_of: int, among: Container[int] | None = None) -> LinkCounts:
        cited = [self.keys_at(index, as_of) for index in self._links if among is None or index in among]
        lost = {sha for issue, sha in self._lost if issue.created is None or issue.is_resolved_at(as_of)}
        return LinkCounts(
            issues=sum(issue.exists_at(as_of) for issue in self._issues.issues),
            linked_issues=len({key for keys in cited for key in keys}),
            linked_commits=sum(map(bool, cited)),
            unknown_commits=len(lost),
        )

    def _visible(self, index: int, as_of: int) -> list[_Link]:
        """An issue created later looks exactly like one that the export lacks."""
        visible = []
        for link in self._links[index]:
            if link.through and not link.through.exists_at(as_of):
                continue
            if link.issue is None or link.issue.exists_at(as_of):
                visible.append(link)
            elif link.reference.key:
                visible.append(link._replace(issue=None))
        return visible


def _family(link: _Link) -> str:
    """The tracker project that a reference points into, so that `UTF-8` casts no doubt on `ABC-12`."""
    return link.reference.key.rstrip("0123456789")


def _is_pull(link: _Link) -> bool:
    return link.issue.is_pull_request if link.issue else link.reference.is_pull_request


def _judge(links: list[_Link], as_of: int, rules: BugRules) -> IssueVerdict | None:
    firm = [link for link in links if link.reference.weight is Weight.FIRM]
    if verdict := _weigh(firm, as_of, rules):
        return verdict
    cited = {_family(link) for link in firm if not _is_pull(link)}
    trailers = [link for link in links if link.reference.weight is Weight.TRAILER and _family(link) not in cited]
    # A pull request under "Refs:" is some other change.
    return _weigh([link for link in trailers if not _is_pull(link)], as_of, rules)


def _weigh(links: list[_Link], as_of: int, rules: BugRules) -> IssueVerdict | None:
    bugs, others, doubtful = [], [], set()
    for link in sorted(links, key=_is_pull):
        if link.issue and (finding := classify(link.issue, as_of, rules)):
            reason = f"{link.issue.key} {finding[1]}" + (f", cited by {link.through.key}" if link.through else "")
            if finding[0]:
                bugs.append((link.issue, reason))
            else:
                others.append((_family(link), reason))
        elif not _is_pull(link):
            doubtful.add(_family(link))
    if bugs:
        reports = [issue.created for issue, _ in bugs if issue.created is not None and not issue.is_pull_request]
        return IssueVerdict(True, bugs[0][1], min(reports, default=None))
    # A feature unmakes a fix only if no other cited issue might be the bug.
    return next((IssueVerdict(False, reason) for family, reason in others if family not in doubtful), None)


def _projects_by_spelling(issues: IssueSet) -> dict[str, str]:
    """Other spellings of projects. A GitLab server's own folder is in a project's address, but not in its name."""
    spellings = {}
    for project, url in {issue.project.lower(): issue.url for issue in issues.issues if "/-/" in issue.url}.items():
        if address := ISSUE_URL.match(url):
            spellings[address["project"].lower()] = project
        # An export with addresses alone does not say where the folder ends, so only its usual names are known.
        folder, _, rest = project.partition("/")
        if folder in ("gitlab", "git") and "/" in rest:
            spellings.setdefault(rest, project)
    return spellings


class _Resolver:
    def __init__(self, issues: IssueSet) -> None:
        self._by_key = {issue.key.lower(): issue for issue in issues.issues}
        self._cited_by_pull: dict[str, list[_Link]] = {}
        self._projects = _projects_by_spelling(issues)

    def find(self, reference: Reference, project: str = "") -> Issue | None:
        project = (reference.project or project).lower()
        if reference.key[0] not in "#!" or not project:
            return self._by_key.get(reference.key.lower())
        project = self._projects.get(project, project)
        near = self._by_key.get(reference.key)
        return near if near and near.project.lower() == project else self._by_key.get(project + reference.key)

    def follow(self, reference: Reference, issue: Issue | None) -> Iterator[_Link]:
        """The link itself and, for a pull request that the commit lands, the issues which that names."""
        if issue or reference.weight:
            yield _Link(reference, issue)
        if issue and issue.is_pull_request and reference.weight is Weight.FIRM:
            if issue.key not in self._cited_by_pull:
                project = "" if issue.key[0] in "#!" else issue.project
                cited = in_pull_request(issue.title, issue.body, issue.branch)
                self._cited_by_pull[issue.key] = [
                    _Link(each, self.find(each, project), issue) for each in cited if each.weight
                ]
            yield from self._cited_by_pull[issue.key]


def link_commits(messages: Sequence[str], shas: Sequence[str], issues: IssueSet) -> IssueLinks:
    """Link each commit, given by its whole message and its id, to the issues that it cites or that cite it."""
    links: dict[int, list[_Link]] = defaultdict(list)
    resolver = _Resolver(issues)
    for index, message in enumerate(messages if issues.issues else ()):
        found = [link for each in in_message(message) for link in resolver.follow(each, resolver.find(each))]
        if found:
            links[index] = found
    lost = []
    ordered = sorted((sha, index) for index, sha in enumerate(shas))
    for issue in issues.issues:
        for cited in issue.commits:
            start = bisect_left(ordered, (cited,))
            matches = {sha: index for sha, index in ordered[start : start + 2] if sha.startswith(cited)}
            if len(matches) == 1:
                links[matches.popitem()[1]] += resolver.follow(Reference("", "", Weight.FIRM), issue)
            else:
                lost.append((issue, cited))
    linked = {index: links[index] for index in sorted(links) if any(link.issue for link in links[index])}
    return IssueLinks(linked, issues, lost)
