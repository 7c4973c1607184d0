"""What the model knows of each upstream commit: what kind of change it is, and how it fits a branch."""

import posixpath
import re
from functools import cached_property

import numpy as np

from bugrank.backporting.branches import Branch
from bugrank.backporting.ties import Ties
from bugrank.extractors.days import DAY
from bugrank.miners.git.repository import decode_path
from bugrank.miners.history.log import subject_of
from bugrank.miners.history.roles import Role

_WORDS = {
    "says_harm": r"\bcve-\d|secur|vulnerab|crash|segfault|panic|deadlock|\bleak|overflow|corrupt|after.free"
    r"|\brace\b|\bhang",
    "says_regression": r"regression|\bbroke",
    "says_backport": r"back-?port|^cc:.*stable",
    "says_reported": r"^reported-|(?:fix(?:es|ed)?|close[sd]?|resolve[sd]?):? +(?:#|http|gh-)",
}
_SUBJECT_WORDS = {
    "says_new": r"\b(?:add|adds|feat|enh|support|implement|introduce|new|allow|enable|expose)\b",
    "says_tidying": r"refactor|clean|renam|\bmove|\bremove|\bdrop|simplif|deprecat|unused|style|typo"
    r"|\bchore|lint|convert",
    "says_guard": r"\b(?:avoid|prevent|ensure|handle|check|correct\w*|missing|don't|do not|properly|when|if)\b",
}
_MESSAGE_PATTERNS = {name: re.compile(words, re.M) for name, words in _WORDS.items()}
_SUBJECT_PATTERNS = {name: re.compile(words) for name, words in _SUBJECT_WORDS.items()}
_WORD = re.compile(r"[a-z][a-z_-]+")
_TRAILER = re.compile(r"^([a-z-]{2,20}): ", re.M)
_MOST_FILES_READ = 30


class Features:
    """Of the commits to product code after the ties' first. A row of each table is one of `commits`."""

    def __init__(self, ties: Ties) -> None:
        self._ties, self._history = ties, ties.history
        history, edits = ties.history, ties.history.log.edits
        in_folder = np.array([path.startswith(history.repository.folder) for path in history.log.paths], bool)
        product = np.flatnonzero((edits.commit > ties.first) & ties.authorship.in_product & in_folder[edits.path])
        commits = np.unique(edits.commit[product])
        self._new_folders: dict[str, np.ndarray] = {}  # by a branch's tip
        self.commits = commits[~history.log.commits.is_merge[commits]]

    @cached_property
    def is_fix(self) -> np.ndarray:
        return (self._history.fix_of[self.commits] >= 0) | np.isin(self.commits, list(self._ties.named))

    @cached_property
    def added(self) -> np.ndarray:
        return self._by_commit(self._ties.code.added_by)[self.commits]

    def _by_commit(self, commits: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(commits, weights, len(self._history.log))

    def _by_landing(self, values: np.ndarray) -> np.ndarray:
        """Add up a value over each commit's pull request: projects mostly take all of one, or none."""
        landing = self._history.landing[self.commits]
        return self._by_commit(landing, values)[landing]

    @cached_property
    def _of_commits(self) -> dict[str, np.ndarray]:
        history, code, commits = self._history, self._ties.code, self.commits
        edits, lines = history.log.edits, self._ties.authorship.lines
        messages = [history.log.messages[commit].lower() for commit in commits.tolist()]
        subjects = list(map(subject_of, messages))
        in_landing = self._by_landing(np.ones(len(commits)))
        new_files = history.product_work[edits.old_path[history.product_work] < 0]
        chance = np.clip(history.verdicts.chance[commits], 0.02, 0.98)
        return {
            "is_fix": self.is_fix,
            "fix_odds": np.log(chance / (1 - chance)) / 4,
            "landing_fixes": self._by_landing(self.is_fix) / in_landing,
            "landing_commits": np.log(in_landing),
            "landing_added": np.log1p(self._by_landing(self.added)) / 2,
            "added": np.log1p(self.added) / 2,
            "removed": np.log1p(self._by_commit(code.removed_by)[commits]) / 2,
            "no_code": ~np.isin(commits, code.commits),
            "has_condition": self._by_commit(code.added_by, lines.has_condition[code.added])[commits] > 0,
            "files": np.log1p(history.spread[commits]),
            "adds_file": np.isin(commits, edits.commit[new_files]),
            "with_test": self._by_landing(history.with_test[commits]) > 0,
            **{
                name: np.array([bool(words.search(each)) for each in messages])
                for name, words in _MESSAGE_PATTERNS.items()
            },
            **{
                name: np.array([bool(words.search(each)) for each in subjects])
                for name, words in _SUBJECT_PATTERNS.items()
            },
        }

    def table(self, branch: Branch, held: np.ndarray) -> dict[str, np.ndarray]:
        """`held` says for each upstream commit how surely the branch holds it, or will."""
        ties, history, commits = self._ties, self._history, self.commits

        def centred(share: np.ndarray) -> np.ndarray:
            return np.nan_to_num(2 * share[commits] - 1)

        bug = centred(ties.chance_of_bug(held))
        named = ties.named_causes
        newly_held = np.where(branch.inherited, 0, held)
        age = np.maximum(history.clock[commits] - history.clock[branch.fork], 0)
        return self._of_commits | {
            "bug_here": bug,
            "fix_of_bug_here": bug * self.is_fix,
            "old_lines_here": centred(ties.old_lines.share_held(held)),
            "context_here": centred(ties.context.share_held(held)),
            "files_here": centred(ties.files.share_held(held)),
            "named_here": self._by_commit(named.commit, held[named.earlier])[commits].clip(max=1),
            "named_elsewhere": centred(1 - named.share_held(held)).clip(min=0),
            "rests_on_backport": np.nan_to_num(ties.traced.share_held(newly_held)[commits]),
            "new_folder": self._touches_new_folder(branch),
            "age": np.log1p(age / (60 * DAY)),
        }

    def _touches_new_folder(self, branch: Branch) -> np.ndarray:
        """Notes for the next release often go into a folder that the branch does not have."""
        history, edits = self._history, self._history.log.edits
        if branch.tip not in self._new_folders:
            listed = history.repository.objects.run("ls-tree", "-r", "-d", "-z", "--name-only", branch.tip)
            folders = set(decode_path(listed).split("\0"))
            is_new = np.array([path.rpartition("/")[0] not in folders for path in history.log.paths], bool)
            self._new_folders[branch.tip] = self._by_commit(edits.commit, is_new[edits.path])[self.commits] > 0
        return self._new_folders[branch.tip]

    @cached_property
    def tokens(self) -> list[set[str]]:
        """For each commit, the words, paths and author by which a project's own habits can be learned."""
        history, log = self._history, self._history.log
        found = []
        for commit in self.commits.tolist():
            message, landing = log.messages[commit].lower(), int(history.landing[commit])
            tokens = {f"author {log.commits.author[commit]}", *_WORD.findall(subject_of(message))}
            tokens.update(f"trailer {name}" for name in _TRAILER.findall(message))
            for row in {commit, landing}:
                for path in log.edits.path[log.edits_of(row, row + 1)][:_MOST_FILES_READ].tolist():
                    # Of the other commits in its pull request, only notes and docs tell of this one.
                    if row == commit or history.roles[path] not in (Role.PRODUCT, Role.TEST):
                        folder, name = posixpath.split(log.paths[path])
                        tokens.update((f"folder {folder}", f"file {folder}/{name.lstrip('0123456789')}"))
            found.append(tokens)
        return found
