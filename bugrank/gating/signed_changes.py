"""What a sign-off holds, and which changes it accepts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from bugrank.changes.judgement import Change, Judgement
from bugrank.changes.splitting import Span
from bugrank.extractors.comments import read_code
from bugrank.extractors.endings import dialect_of
from bugrank.gating.fingerprints import fingerprint
from bugrank.gating.signoffs import SignOff
from bugrank.miners.git.diffs import read_diffs

# A pull request that is merged by a rebase lands commit by commit. This many are looked at together.
MOST_LANDINGS = 50


class _FileDiff(NamedTuple):
    """A side on which the file is absent has an empty path and blob."""

    old_path: str
    path: str
    old_blob: str
    blob: str


_Diff = Mapping[str, _FileDiff]  # by the new path, or for a deletion by the old one


class SignedChanges:
    """Sign-offs of the product code in the folder under study."""

    def __init__(self, judgement: Judgement, entries: Iterable[SignOff] = ()) -> None:
        self._judgement, self._squasher = judgement, judgement.squasher
        self._repository = judgement.squasher.scratch.repository
        self._entries = [(entry, own) for entry in entries if (own := self._in_folder(entry))]
        self._prints: dict[_FileDiff, str] = {}

    def fingerprints(self, base: str, tip: str) -> dict[str, str]:
        """Give what a sign-off of everything between two commits holds. It is empty if no code changed."""
        (diff,) = self._diffs([(base, tip)])
        return {path: self._fingerprint(diff[path]) for path in sorted(self._squasher.paths_to_sign(base, tip))}

    def entry_for(self, change: Change) -> SignOff | None:
        """Find an entry that accepts a change: alone, or together with what landed around it."""
        if not self._entries:
            return None
        judgement, span, squash = self._judgement, change.span, change.squash
        own = (self._squasher.start_of(span), span.sha if span.subject is not None else judgement.tip)
        around = [each for each in (*span.within, (judgement.base.commit, judgement.tip)) if each != own]
        own_diff, *diffs = self._diffs([own, *around])
        for entry, signed in self._agreeing(own_diff):
            if signed.keys() >= {*squash.code_paths, *squash.unread_paths}:
                return entry
        for (base, tip), diff in chain(zip(around, diffs, strict=True), self._runs_around(span)):
            for entry, signed in self._agreeing(diff):
                if signed.keys() >= diff.keys() or signed.keys() >= set(self._squasher.paths_to_sign(base, tip)):
                    return entry
        return None

    def _agreeing(self, diff: _Diff) -> Iterator[tuple[SignOff, dict[str, str]]]:
        """Yield the entries whose every file has changed just as they say."""
        for entry, signed in self._entries:
            if signed.keys() <= diff.keys() and all(self._agrees(diff[path], signed[path]) for path in signed):
                yield entry, signed

    def _agrees(self, file: _FileDiff, stored: str) -> bool:
        return not set(self._fingerprint(file).split()).isdisjoint(stored.split())

    def _runs_around(self, span: Span) -> Iterator[tuple[tuple[str, str], _Diff]]:
        """Add up each run of neighbouring landings that holds the span: the short ones, and those from the first on."""
        if span.subject is None:
            return
        line = [each for each in self._judgement.spans if each.within == span.within]
        at = line.index(span)
        for first in dict.fromkeys([*range(at, max(at - MOST_LANDINGS, -1), -1), 0]):
            net: dict[str, _FileDiff] = {}
            for last, landing in enumerate(line[first : first + MOST_LANDINGS if first else None], first):
                files = self._landing_diffs[landing.sha].values()
                earlier = [net.pop(file.old_path or file.path, file) for file in files]
                for file, start in zip(files, earlier, strict=True):
                    if path := file.path or start.old_path:
                        net[path] = file._replace(old_path=start.old_path, old_blob=start.old_blob)
                if last >= at:
                    yield (line[first].base, landing.sha), net

    @cached_property
    def _landing_diffs(self) -> dict[str, _Diff]:
        spans = self._judgement.spans
        return dict(zip((span.sha for span in spans), self._diffs([(s.base, s.sha) for s in spans]), strict=True))

    def _diffs(self, ranges: Sequence[tuple[str, str]]) -> list[_Diff]:
        diffs = read_diffs(self._repository, [(tip.encode(), base.encode()) for base, tip in ranges])
        found: list[dict[str, _FileDiff]] = [{} for _ in ranges]
        for at, file in zip(diffs.changes["commit"].tolist(), map(_FileDiff._make, diffs.spelled_out()), strict=True):
            found[at][file.path or file.old_path] = file
        return list(found)

    def _in_folder(self, entry: SignOff) -> dict[str, str]:
        return {path: stored for path, stored in entry.change.items() if path.startswith(self._repository.folder)}

    def _fingerprint(self, file: _FileDiff) -> str:
        """Take two: that of the text outlasts any clean merge, and that of the code outlasts new comments."""
        if file not in self._prints:
            contents = dict(self._repository.read_blobs(filter(None, (file.old_blob, file.blob))))
            old, new = contents.get(file.old_blob, b""), contents.get(file.blob, b"")
            if old is None or new is None:
                self._prints[file] = f"{file.old_blob}..{file.blob}"
            else:
                code = (_lines_of_code(file.path or file.old_path, version) for version in (old, new))
                both = fingerprint(self._repository, old, new), fingerprint(self._repository, *code)
                self._prints[file] = " ".join(dict.fromkeys(both))
        return self._prints[file]


def _lines_of_code(path: str, content: bytes) -> bytes:
    code = read_code(content, dialect_of(path)).lines
    return b"\n".join(line for line, kept in zip(content.split(b"\n"), code, strict=True) if kept)
