"""The causes that a commit's own message names, by a commit's id or a pull request's number."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple
from zlib import crc32

import numpy as np

from bugrank.common.cache import Cache
from bugrank.miners.history.bots import AuthorKind, kind_of
from bugrank.miners.history.log import Log, subject_of
from bugrank.miners.history.requests import landings_of_requests

How = Literal["trailer", "revert", "regression"]

_COMMIT_ID = re.compile(rb"[0-9a-f]{7,64}+(?![\w-])")
_REQUEST = re.compile(
    rb"(?:\b(?P<word>pr|mr|(?:pull|merge)[ -]request)\s*[#!]?|(?<![\w&])(?:(?P<hash>#|gh-)|!)"
    rb"|(?P<place>\b[\w.-]{1,40}/[\w.-]{1,60}#|https?://\S{1,120}?/(?:pull|merge_requests)/))(?P<number>\d{1,9})\b"
)
# A message without any of these names no pull request.
_TELLING_WORDS = (b"regress", b"broke", b"breakage", b"introduced", b"caused", b"revert")
_LOOKED_BACK = 200
_SAVED_EVERY = 512  # commits
# Between the words and the id: "commit", quotes, an address, or the earlier ids of a list.
_LEAD_IN = (
    rb"[\s:]+(?:(?:the\s+)?(?:commits?|change|revision)[\s:]+)?"
    rb"(?:(?:[0-9a-f]{7,64}(?:\s*\([^\n]{0,100}?\))?|#\d{1,9})(?:,\s*|,?\s+and\s+|\s+))*+"
    rb"[`'\"(\[<]?(?:\S{1,120}/commit/)?\Z"
)
_FIXES = re.compile(rb"^[ \t*-]*fixe?s" + _LEAD_IN, re.M)  # before a number, this closes an issue
_WORDS: dict[How, bytes] = {
    "trailer": rb"^(?:caused|introduced|broken|regressed|regression)-(?:by|in|from)",
    "revert": rb"\b(?:reverts|reverting|^revert)",
    "regression": rb"\b(?:regress(?:ions?|ed)|broken?|breakage|(?:bug|crash|issue|problem|error|leak)(?:\s+\w+){0,3}?"
    rb"\s+(?:introduced|caused|added|brought))(?:\s+(?:was|is|introduced|caused|added|brought|present))*"
    rb"\s+(?:from|in|by|since|with|of)",
}
_NAMING = {how: re.compile(words + _LEAD_IN, re.M) for how, words in _WORDS.items()}
_SENTENCE_START = rb"(?:\A|\n\n|[.:]\s*|^[*-] )"
# These are said of a bug only where the commit is a fix. "The option introduced in #12" names no cause.
_NAMING_IN_FIX = re.compile(
    rb"(?:\b(?:introduced|caused)\s+by"
    rb"|(?:%s|\b(?:this|it)\s+(?:was|got)\s+|\bfix(?:e[sd])? [^.,;\n]{1,80}\s)introduced\s+(?:in|with))"
    % _SENTENCE_START
    + _LEAD_IN,
    re.M,
)
_OF_A_FEATURE = re.compile(
    rb"(?:\b(?:(?:re)?us(?:e[sd]?|ing)|call(?:s|ing)?|like|as)\s[^.,;]{0,60}"
    rb"|(?<!this)(?<!\bit)(?<!which)\s(?:was|were)\s+)introduced[^.,;]{0,40}\Z"
)
_DENIED = re.compile(
    rb"(?:\bnot|n't|\bnever|\bno)\s+(?:(?:an?|been|really)\s+)*(?:regress|brok|introduced|caused|revert)[^.,;]{0,40}\Z"
)
# The cause may come first, with its subject in brackets.
_OPENS_SENTENCE = re.compile(_SENTENCE_START + rb"(?:commit\s+)?\Z", re.M)
_THEN = rb"(?:\s*\([^()]{0,120}\))?\s+(?:(?:accidentally|inadvertently|unintentionally)\s+)?"
_BROKE = re.compile(
    _THEN + rb"(?:broke|regressed|(?:introduced|caused)\s+(?:an?|the|this)\s+(?:\w+\s+){0,2}?"
    rb"(?:bug|regression|crash|leak|race|deadlock|problem|issue))\b"
)
_INTRODUCED = re.compile(_THEN + rb"introduced\b")
_QUOTED_SUBJECT = re.compile(rb'\s*re(?:vert|apply) ".*"')


class Named(NamedTuple):
    cause: int
    how: How

    def commits(self, log: Log) -> range:
        """A merge stands for the commits that it brought in."""
        return range(self.cause - log.commits.brought[self.cause], self.cause) or range(self.cause, self.cause + 1)


class _Citation(NamedTuple):
    commit: int
    found: re.Match[bytes]
    how: How


def named_causes(log: Log, among: Sequence[int] | None = None) -> dict[int, list[Named]]:
    """Find, for each commit or for some, the earlier commits that its message calls the cause."""
    among = range(len(log)) if among is None else among
    if not among:
        return {}
    messages, found = _Messages(log, among), dict[int, list[Named]]()
    cited = [*_by_id(log, messages), *_by_number(log, messages)]
    for citation, cause in sorted(cited, key=lambda pair: (pair[0].commit, pair[0].found.start())):
        causes = found.setdefault(citation.commit, [])
        if all(named.cause != cause for named in causes):
            causes.append(Named(cause, citation.how))
    return found


def saved_named_causes(log: Log, cache: Cache) -> dict[int, list[Named]]:
    """Do as `named_causes` does for all commits. A later commit changes no answer, so most of it is kept."""
    old = len(log) // _SAVED_EVERY * _SAVED_EVERY
    if not old:
        return named_causes(log)
    checksums = [crc32(values[:old].tobytes()) for values in (log.commits.sha, _says_fix(log))]
    key = ["named causes", log.commits.sha[old - 1].decode(), checksums]
    if (saved := cache.read_json("results", key)) is None:
        saved = list(named_causes(log, range(old)).items())
        cache.write_json("results", key, saved)
    found = {commit: [Named(*each) for each in causes] for commit, causes in saved}
    return found | named_causes(log, range(old, len(log)))


def _says_fix(log: Log) -> np.ndarray:
    is_fix = log.commits.fix_chance >= 0.5
    is_fix[log.filings.commit] = log.filings.is_fix
    return is_fix


class _Messages:
    """A log's messages, in lower case. Most name nothing, and one search of all is far quicker than one of each."""

    def __init__(self, log: Log, among: Sequence[int]) -> None:
        self._log, self._among, self._is_fix = log, among, _says_fix(log)
        bounds = np.append(0, np.cumsum(log.commits.message_length, dtype=np.int64))
        self._offset = int(bounds[min(among)])
        self._text = log.message_text[self._offset : bounds[max(among) + 1]].tobytes().lower()
        self._bounds = (bounds - self._offset).data

    def with_long_hex(self) -> list[int]:
        marked = self._text.translate(bytes(byte in b"0123456789abcdef" for byte in range(256)))
        runs = re.finditer(b"\1\1\1\1\1\1\1+", marked)  # one may reach from a message into the next
        return self._commits_at([at for run in runs for at in (run.start(), run.end() - 1)])

    def with_telling_words(self) -> list[int]:
        starts = [found.start() for word in _TELLING_WORDS for found in re.finditer(word, self._text)]
        log = self._log
        # A bot that updates a dependency quotes that project's notes, with that project's numbers.
        authors = {commit: log.authors[log.commits.author[commit]] for commit in self._commits_at(starts)}
        return [commit for commit, author in authors.items() if kind_of(author) is not AuthorKind.CHORE_BOT]

    def _commits_at(self, starts: list[int]) -> list[int]:
        found = self._log.commits_at([self._offset + start for start in starts]).tolist()
        return list(set(found).intersection(self._among))

    def citations(self, commits: Sequence[int], pattern: re.Pattern[bytes]) -> Iterator[_Citation]:
        for commit in sorted(set(commits)):
            message = self._text[self._bounds[commit] : self._bounds[commit + 1]]
            # What a revert quotes is another commit's word.
            quoted = _QUOTED_SUBJECT.match(message)
            for found in pattern.finditer(message, quoted.end() if quoted else 0):
                if how := _how_named(found, self._is_fix[commit]):
                    yield _Citation(commit, found, how)


def _how_named(found: re.Match[bytes], in_fix: bool) -> How | None:
    message, is_request = found.string, found.re is _REQUEST

    def follows(words: re.Pattern[bytes]) -> bool:
        return bool(words.search(message, max(found.start() - _LOOKED_BACK, 0), found.start()))

    if not is_request and follows(_FIXES):
        return "trailer"
    nearby = message[max(found.start() - _LOOKED_BACK, 0) : found.end() + _LOOKED_BACK]
    if not any(word in nearby for word in (*_TELLING_WORDS, b"added", b"brought")):
        return None
    how = next((how for how, words in _NAMING.items() if follows(words)), None)
    if how is None and in_fix and follows(_NAMING_IN_FIX) and not follows(_OF_A_FEATURE):
        how = "regression"
    if how:
        return None if how != "trailer" and follows(_DENIED) else how
    # A fix that opens a sentence with "PR #12 introduced" is telling where its bug came from.
    introduced = in_fix and is_request and _INTRODUCED.match(message, found.end()) and follows(_OPENS_SENTENCE)
    return "regression" if introduced or _BROKE.match(message, found.end()) else None


def _by_id(log: Log, messages: _Messages) -> Iterator[tuple[_Citation, int]]:
    order = np.argsort(log.commits.sha)
    ids, commit_of = log.commits.sha[order].tolist(), order.tolist()
    for citation in messages.citations(messages.with_long_hex(), _COMMIT_ID):
        first, end = bisect_left(ids, citation.found[0]), bisect_left(ids, citation.found[0] + b"g")
        earlier = [cause for cause in commit_of[first:end] if cause < citation.commit]
        if len(earlier) == 1:
            yield citation, earlier[0]


def _by_number(log: Log, messages: _Messages) -> Iterator[tuple[_Citation, int]]:
    citations = list(messages.citations(messages.with_telling_words(), _REQUEST))
    landings = landings_of_requests(log, {int(each.found["number"]) for each in citations})
    for citation in citations:
        number, own_start = int(citation.found["number"]), citation.commit - log.commits.brought[citation.commit]
        cause = _one_landing(log, [landing for landing in landings.get(number, ()) if landing < own_start])
        # On GitLab and Azure DevOps, #12 is an issue and has nothing to do with request 12.
        if cause is None or (citation.found["hash"] and not re.search(rf"(#|/pull/){number}\b", log.messages[cause])):
            continue
        # An address may be another project's, so the files must agree.
        is_address = citation.found["place"] or citation.found.string.startswith(b"](", citation.found.end())
        if not is_address or _paths_of(log, cause) & _paths_of(log, citation.commit):
            yield citation, cause


def _one_landing(log: Log, landings: list[int]) -> int | None:
    """A number may stand on a request's own commits and on their copies too. Two different landings leave it open."""
    brought = log.commits.brought
    outer = [each for each in landings if not any(other - brought[other] <= each < other for other in landings)]
    return outer[0] if len({subject_of(log.messages[each]) for each in outer}) == 1 else None


def _paths_of(log: Log, commit: int) -> set[int]:
    return set(log.edits.path[log.edits_of(commit - log.commits.brought[commit], commit + 1)].tolist())
