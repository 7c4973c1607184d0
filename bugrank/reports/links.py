"""The way from a report to the code: addresses on the repository's forge, and git commands for where there is none."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from bugrank.common.shell import shell_word
from bugrank.common.wording import path_bytes
from bugrank.documents.site import Site

SHORT_ID = 10
UNPUSHED = "No branch of the remote is known to have this commit, so links to it may not work until it is pushed."
UNCOMMITTED = "The work is not committed, so there are no links to its lines."


class _Pages(NamedTuple):
    """What follows a repository's address. None is a page that the forge does not have."""

    file: str
    line: str
    lines: str
    commit: str
    comparison: str | None = None
    issue: str | None = None
    merge_request: str | None = None


_PAGES = {
    "github": _Pages(
        "/blob/{revision}/{path}",
        "#L{line}",
        "#L{line}-L{end_line}",
        "/commit/{sha}",
        comparison="/compare/{base}...{tip}",
        issue="/issues/{number}",
    ),
    "gitlab": _Pages(
        "/-/blob/{revision}/{path}",
        "#L{line}",
        "#L{line}-{end_line}",
        "/-/commit/{sha}",
        comparison="/-/compare/{base}...{tip}",
        issue="/-/issues/{number}",
        merge_request="/-/merge_requests/{number}",
    ),
    "gitea": _Pages(
        "/src/commit/{revision}/{path}",
        "#L{line}",
        "#L{line}-L{end_line}",
        "/commit/{sha}",
        comparison="/compare/{base}...{tip}",
        issue="/issues/{number}",
    ),
    "bitbucket": _Pages(
        "/src/{revision}/{path}",
        "#lines-{line}",
        "#lines-{line}:{end_line}",
        "/commits/{sha}",
    ),
    "bitbucket-server": _Pages("/browse/{path}?at={revision}", "#{line}", "#{line}-{end_line}", "/commits/{sha}"),
}
_ISSUE = r"(?<![\w/&#!-])(?:[#!]\d{1,12}|[A-Z][A-Z0-9_]*-\d{1,12})\b"
_MENTION = re.compile(rf"({_ISSUE}|\b[0-9a-f]{{{SHORT_ID}}}\b)")
# No "@" in the host's part, so an address with a password in it makes no link.
_WEB_ADDRESS = re.compile(r"https?://[^/\\?#@\s]+(?:[/?#]\S*)?", re.IGNORECASE)


class Piece(NamedTuple):
    text: str
    address: str | None


class Links:
    """Addresses at one revision. Each is None where the forge, or its page for that, is not known."""

    def __init__(self, site: Site, revision: str) -> None:
        self.name, self.revision, self.short_revision = site["name"], revision, revision[:SHORT_ID]
        self.home = web_address(site["address"])
        self._pages = _PAGES.get(site["forge"] or "") if self.home else None
        self.caveat = UNPUSHED if self._pages and site["unpushed"] else None

    def file(self, path: str, line: int | None = None, end_line: int | None = None) -> str | None:
        if self._pages is None:
            return None
        anchor = "" if not line else self._pages.lines if end_line and end_line > line else self._pages.line
        return self._fill(self._pages.file + anchor, path=quoted_path(path), line=line, end_line=end_line)

    def commit(self, sha: str) -> str | None:
        return self._fill(self._pages.commit, sha=sha) if self._pages else None

    def comparison(self, base: str, tip: str | None = None) -> str | None:
        return self._fill(self._pages.comparison, base=base, tip=tip or self.revision) if self._pages else None

    def issue(self, key: str, url: str = "") -> str | None:
        """Give the address that the tracker stated, or else the forge's for a key such as #12."""
        if stated := web_address(url):
            return stated
        if self._pages is None or not re.fullmatch(r"[#!][0-9]+", key):
            return None
        return self._fill(self._pages.issue if key[0] == "#" else self._pages.merge_request, number=key[1:])

    def in_subject(self, subject: str, issue_urls: Mapping[str, str] | None = None) -> list[Piece]:
        """Cut a commit's subject into pieces, of which the issues that it cites have addresses."""
        urls = issue_urls or {}
        return _joined([Piece(text, self.issue(text, urls.get(text, ""))) for text in _MENTION.split(subject)])

    def in_reason(self, reason: str) -> list[Piece]:
        """Cut one of bugrank's own sentences into pieces, of which the short commit ids have addresses."""
        is_id = re.compile(f"[0-9a-f]{{{SHORT_ID}}}").fullmatch
        return _joined([Piece(text, self.commit(text) if is_id(text) else None) for text in _MENTION.split(reason)])

    def patterns(self) -> dict[str, str] | None:
        """Give the addresses with their {fields} unfilled, for a page's script that has many rows to link."""
        if self._pages is None:
            return None
        return {
            "file": f"{self.home}{self._pages.file.replace('{revision}', self.revision)}",
            "lines": self._pages.lines,
            "commit": f"{self.home}{self._pages.commit}",
        }

    def show_command(self, path: str, line: int | None = None, end_line: int | None = None) -> str:
        if line:
            return f"git blame -L {line},{end_line or line} {self.short_revision} -- {path_word(path)}"
        return f"git show {self.short_revision}:{path_word(path)}"

    def diff_command(self, base: str, paths: Sequence[str] = (), tip: str | None = None) -> str:
        return _with_paths(f"git diff {base[:SHORT_ID]} {(tip or self.revision)[:SHORT_ID]}", paths)

    def _fill(self, page: str | None, **fields: object) -> str | None:
        return None if page is None else f"{self.home}{page.format(revision=self.revision, **fields)}"


class UncommittedLinks(Links):
    """For work on top of a revision. No forge has its files, and the revision's have other lines."""

    def __init__(self, site: Site, revision: str, staged: bool) -> None:
        super().__init__(site, revision)
        self.caveat, self._staged = UNCOMMITTED, staged

    def file(self, path: str, line: int | None = None, end_line: int | None = None) -> None:
        return None

    def comparison(self, base: str, tip: str | None = None) -> None:
        return None

    def diff_command(self, base: str, paths: Sequence[str] = (), tip: str | None = None) -> str:
        return _with_paths(f"git diff {'--staged ' if self._staged else ''}{base[:SHORT_ID]}", paths)


def _with_paths(command: str, paths: Sequence[str]) -> str:
    return " ".join([command, "--", *map(path_word, paths)]) if paths else command


def commits_command(shas: Sequence[str]) -> str:
    # Without --first-parent, a merge shows no diff.
    return f"git show --first-parent {' '.join(sha[:SHORT_ID] for sha in shas)}"


def quoted_path(path: str) -> str:
    return quote(path_bytes(path))


def path_word(path: str) -> str:
    """Quote a document's path for a shell."""
    return shell_word(path_bytes(path).decode(errors="surrogateescape"))


def web_address(url: str) -> str | None:
    """Make an address from outside safe in an attribute and in Markdown. None if it is not a web page's."""
    return quote(url, safe="/:?#=&%+,;@!~", errors="replace") if _WEB_ADDRESS.fullmatch(url) else None


def _joined(pieces: list[Piece]) -> list[Piece]:
    """Join neighbours that have no address."""
    joined: list[Piece] = []
    for piece in pieces:
        if joined and not piece.address and not joined[-1].address:
            joined[-1] = Piece(joined[-1].text + piece.text, None)
        elif piece.text:
            joined.append(piece)
    return joined
