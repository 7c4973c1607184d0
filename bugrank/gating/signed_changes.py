"""What a sign-off holds, and which change it accepts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from bugrank.changes.judgement import Change, Judgement
from bugrank.changes.splitting import Span
from bugrank.extractors.endings import dialect_of
from bugrank.extractors.signed import signed_lines
from bugrank.extractors.sources import source_text
from bugrank.gating import signoffs
from bugrank.gating.fingerprints import fingerprints
from bugrank.gating.signoffs import SignOff
from bugrank.miners.git.diffs import FileDiff, file_diffs, versions_of
from bugrank.miners.git.scratch import Scratch

# A pull request that is merged by a rebase lands commit by commit. This many are looked at together.
MOST_LANDINGS = 50
# To learn whether a change landed before, so many of its files are followed back through so many versions.
_FILES_FOLLOWED, _MOST_VERSIONS = 3, 100
_FILES_IN_BATCH = 2000

_Diff = Mapping[str, FileDiff]
_Range = tuple[str, str]


class Signed(NamedTuple):
    entry: SignOff
    is_spent: bool  # it was given for an earlier landing of the same change


class Fingerprints:
    """Each file's change gets two: that of the text outlasts any clean merge, and that of the code new comments."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._known: dict[FileDiff, str] = {}

    def of(self, files: Iterable[FileDiff]) -> Mapping[FileDiff, str]:
        """Give those of these files, among others. Many at once cost little more than one."""
        wanted = [file for file in dict.fromkeys(files) if file not in self._known]
        for first in range(0, len(wanted), _FILES_IN_BATCH):
            self._work_out(wanted[first : first + _FILES_IN_BATCH])
        return self._known

    def _work_out(self, files: list[FileDiff]) -> None:
        path_of = {blob: file.path or file.old_path for file in files for blob in (file.old_blob, file.blob) if blob}
        read = self._scratch.repository.read_blobs(path_of)
        texts = {blob: content for blob, content in read if content is not None}
        code = {blob: _lines_of_code(path_of[blob], text) for blob, text in texts.items()}
        pairs = {(file.old_blob, file.blob) for file in files}
        pairs = {pair for pair in pairs if all(blob in texts for blob in pair if blob)}
        both = [fingerprints(self._scratch, {"": b""} | contents, pairs) for contents in (texts, code)]
        for file in files:
            pair = file.old_blob, file.blob
            self._known[file] = (
                " ".join(dict.fromkeys(each[pair] for each in both)) if pair in pairs else "..".join(pair)
            )


def _lines_of_code(path: str, content: bytes) -> bytes:
    """A notebook's are those of its code cells, so its sign-off outlasts new outputs."""
    dialect = dialect_of(path)
    source = source_text(content, dialect)
    return signed_lines(content if source is None else source, dialect)


def to_sign(judgement: Judgement, start: str, tip: str) -> dict[str, str]:
    """Give what a sign-off of everything between two commits holds. It is empty if no code changed."""
    scratch = judgement.squasher.scratch
    (diff,) = file_diffs(scratch.repository, [(start, tip)])
    files = {path: diff[path] for path in sorted(judgement.squasher.paths_to_sign(start, tip))}
    known = Fingerprints(scratch).of(files.values())
    return {path: known[file] for path, file in files.items()}


class SignedChanges:
    """The sign-offs of the product code in the folder under study."""

    def __init__(self, judgement: Judgement) -> None:
        self._judgement, self._squasher = judgement, judgement.squasher
        self._repository = judgement.squasher.scratch.repository
        self._prints = Fingerprints(judgement.squasher.scratch)
        self._entries = signoffs.at_commit(self._repository, judgement.tip)
        if judgement.base.target:  # the merge would have the target's too
            self._entries += signoffs.added_between(self._repository, judgement.tip, judgement.base.target)

    @cached_property
    def new_entries(self) -> list[SignOff]:
        """Those that came since the base."""
        return signoffs.added_between(self._repository, self._judgement.base.commit, self._judgement.tip)

    def sign_off_of(self, change: Change) -> Signed | None:
        """Find the entry that accepts a change, or failing that one that would if it were not spent."""
        spent = None
        for entry, diff in self._matches(change) if self._entries else ():
            if not self._is_spent(entry, diff, change):
                return Signed(entry, is_spent=False)
            spent = Signed(entry, is_spent=True)
        return spent

    def _matches(self, change: Change) -> Iterator[tuple[SignOff, _Diff]]:
        """Yield the entries that were made for the change: alone, or together with what landed around it."""
        judgement, span = self._judgement, change.span
        if span.subject is None:
            own, squash = (judgement.extent.start, judgement.tip), judgement.whole
        else:
            own, squash = (self._squasher.start_of(span), span.sha), change.squash
        around = [each for each in (*span.within, (judgement.base.commit, judgement.tip)) if each != own]
        own_diff, *diffs = file_diffs(self._repository, [own, *around])
        for entry in self._agreeing(self._entries, own_diff):
            if self._names_all(entry, squash.paths_to_sign, own_diff):
                yield entry, own_diff
        for ends, diff in zip(around, diffs, strict=True):
            yield from self._of_range(self._entries, ends, diff)
        runs = self._likely_runs(change) if span.subject is not None and self.new_entries else []
        for ends in runs:
            yield from self._of_range(self.new_entries, ends, *file_diffs(self._repository, [ends]))

    def _of_range(self, entries: list[SignOff], ends: _Range, diff: _Diff) -> Iterator[tuple[SignOff, _Diff]]:
        for entry in self._agreeing(entries, diff):
            if entry.change.keys() >= diff.keys() or self._names_all(entry, self._squasher.paths_to_sign(*ends), diff):
                yield entry, diff

    def _names_all(self, entry: SignOff, paths: Sequence[str], diff: _Diff) -> bool:
        return all(path in entry.change for path in paths)

    def _agreeing(self, entries: list[SignOff], diff: _Diff) -> list[SignOff]:
        """Pick the entries whose every file has changed just as they say."""
        folder = self._repository.folder
        signed = [(entry, [path for path in entry.change if path.startswith(folder)]) for entry in entries]
        possible = [(entry, paths) for entry, paths in signed if paths and all(path in diff for path in paths)]
        known = self._prints.of(diff[path] for _, paths in possible for path in paths)
        return [entry for entry, paths in possible if all(_agree(known[diff[p]], entry.change[p]) for p in paths)]

    def _likely_runs(self, change: Change) -> list[_Range]:
        """List the runs of landings in which one of the change's files ends up as a new entry says."""
        signed: dict[str, set[str]] = {}
        for entry in self.new_entries:
            for path, stored in entry.change.items():
                signed.setdefault(path, set()).update(stored.split())
        runs = [
            (ends, path, file)
            for ends, files in self._runs_around(change.span, change.squash.paths_to_sign)
            for path, file in files.items()
            if path in signed
        ]
        known = self._prints.of(file for _, _, file in runs)
        return list(dict.fromkeys(ends for ends, path, file in runs if signed[path] & set(known[file].split())))

    def _runs_around(self, span: Span, paths: Sequence[str]) -> Iterator[tuple[_Range, _Diff]]:
        """Add up the paths in each run of landings that holds the span: short runs, and those from the first on."""
        line = [each for each in self._judgement.spans if each.within == span.within]
        at = line.index(span)
        for first in dict.fromkeys([*range(at, max(at - MOST_LANDINGS, -1), -1), 0]):
            net: dict[str, FileDiff] = {}
            names = set(paths)
            for last, landing in enumerate(line[first : first + MOST_LANDINGS if first else None], first):
                files = self._landing_diffs[landing.sha].values()
                earlier = [net.pop(file.old_path or file.path, file) for file in files]
                for file, start in zip(files, earlier, strict=True):
                    if path := file.path or start.old_path:
                        net[path] = file._replace(old_path=start.old_path, old_blob=start.old_blob)
                    if last > at and file.old_path in names:
                        names.add(path)
                if last >= at:
                    yield (line[first].base, landing.sha), {path: net[path] for path in names if path in net}

    @cached_property
    def _landing_diffs(self) -> dict[str, _Diff]:
        spans = self._judgement.spans
        diffs = file_diffs(self._repository, [(span.base, span.sha) for span in spans])
        return dict(zip((span.sha for span in spans), diffs, strict=True))

    def _is_spent(self, entry: SignOff, diff: _Diff, change: Change) -> bool:
        """Tell whether both the signed change and this very entry were there before the change landed."""
        before = change.span.base if change.span.subject is not None else self._judgement.base.rules
        paths = [path for path in change.squash.paths_to_sign if path in entry.change and path in diff]
        for path in paths[:_FILES_FOLLOWED]:
            versions = versions_of(self._repository, path, entry.base, before, _MOST_VERSIONS)
            # It landed in one step, or in several from where it starts again now.
            steps = [FileDiff(path, path, start, new) for old, new in versions for start in (old, diff[path].old_blob)]
            known = self._prints.of(steps)
            if not any(_agree(known[step], entry.change[path]) for step in steps):
                return False
        return bool(paths) and signoffs.was_committed(self._repository, entry, before)


def _agree(one: str, other: str) -> bool:
    return not set(one.split()).isdisjoint(other.split())
