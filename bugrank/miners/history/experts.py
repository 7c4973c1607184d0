"""Who knows a file: its commits' authors and co-authors."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from bugrank.common.wording import iso_time, valid_text
from bugrank.documents.explain import Expert
from bugrank.extractors.days import DAY
from bugrank.extractors.pairs import first_of_each
from bugrank.miners.git.repository import decode_path
from bugrank.miners.history.history import History
from bugrank.miners.history.people import identify

_KNOWLEDGE_HALF_LIFE = 365 * DAY
_ACTIVE_WITHIN = 365 * DAY
# Messages stand end to end in one buffer, so a trailer's end is its bracket and not a line feed.
_CO_AUTHOR = re.compile(rb"\n[ \t]*co-authored[- ]by:[ \t]*([^<>\n]{0,200})<([^<>\n]{0,200})>", re.I)


class Experts:
    """Bots and coding agents are never named, since nobody can ask them."""

    def __init__(self, history: History) -> None:
        self._history = history
        log = history.log
        trailers = list(_CO_AUTHOR.finditer(log.message_text.data))
        authors = {author: number for number, author in enumerate(log.authors)}
        co_authors = [authors.setdefault(_signature(trailer), len(authors)) for trailer in trailers]
        people = identify(list(authors), history.repository.mailmap(history.rules_revision or history.revision))
        # One person often has several addresses, and few repositories have a .mailmap.
        numbers: dict[str, int] = {}
        namesakes = np.array([numbers.setdefault(name.casefold() or str(n), n) for n, name in enumerate(people.names)])
        commit = np.concatenate([np.arange(len(log)), log.commits_at([trailer.start() for trailer in trailers])])
        author = np.concatenate([log.commits.author, np.array(co_authors, np.int32)])
        commit, author = commit[~people.is_bot[author]], author[~people.is_bot[author]]
        person = namesakes[people.person[author]]
        credits = first_of_each(commit, person)
        self._commit, self._person, self._names = commit[credits], person[credits], people.names

    def authors_of(self, commits: Iterable[int]) -> list[str]:
        """Name the authors and co-authors of some commits of the log."""
        people = np.unique(self._person[np.isin(self._commit, list(commits))])
        return [valid_text(self._names[person]) for person in people.tolist()]

    def founders(self, files: Iterable[int]) -> set[str]:
        """Name those who created one of these files, and have done more than that commit here."""
        history, edits = self._history, self._history.log.edits
        creations = history.work[edits.old_path[history.work] < 0]
        commits = edits.commit[creations[np.isin(history.files[creations], list(files))]]
        people = np.unique(self._person[np.isin(self._commit, commits)])
        regulars = people[np.bincount(self._person)[people] > 1]
        return {valid_text(self._names[person]) for person in regulars.tolist()}

    def of(self, files: Iterable[int], limit: int, without: Collection[str] = ()) -> list[Expert]:
        """Rank the people who worked on some files, less those named in `without`.

        A commit counts for less the older it is, and the more other files it changed.
        """
        history, work = self._history, self._history.work
        touched = history.log.edits.commit[work[np.isin(history.files[work], list(files))]]
        own = np.isin(self._commit, touched)
        commits, people = self._commit[own], self._person[own]
        recency = 0.5 ** ((history.now - history.worked[commits]) / _KNOWLEDGE_HALF_LIFE)
        focus = np.bincount(touched, minlength=len(history.log)) / np.maximum(history.spread, 1)
        knowledge = np.bincount(people, recency * np.sqrt(focus[commits]))
        left_out = {name.casefold() for name in without}
        candidates = [p for p in np.unique(people).tolist() if valid_text(self._names[p]).casefold() not in left_out]
        best = sorted(candidates, key=lambda person: -knowledge[person])[:limit]
        return [self._describe(person, commits[people == person]) for person in best]

    def _describe(self, person: int, commits: np.ndarray) -> Expert:
        history = self._history
        last_seen = history.worked[self._commit[self._person == person]].max()
        return {
            "name": valid_text(self._names[person]),
            "commits": len(commits),
            "last_change": iso_time(history.worked[commits].max()),
            "active": bool(last_seen > history.now - _ACTIVE_WITHIN),
        }


def _signature(trailer: re.Match[bytes]) -> str:
    return decode_path(b"%s <%s>" % (trailer[1].strip(), trailer[2].strip()))
