"""Which of a diff's new clauses are its old ones, in the same or in other words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np

from bugrank.extractors.clauses import Clause, differs_by_a_name, likeness
from bugrank.extractors.pairs import is_among, rows_with
from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.texts import EditText, FileText, Piece, Texts

Key = TypeVar("Key")

# How alike two clauses must be: within one hunk, and anywhere in a change.
_ALIKE_IN_PLACE, _ALIKE_ELSEWHERE = 0.4, 0.6
# A word that more clauses hold leads nowhere, and following it would take quadratic time.
_MOST_HOLDERS = 40
_COMMITS_AT_ONCE = 50
_CLAUSES_IN_LARGE_COMMIT = 50
# A long name or a string, unless every program has it.
_TELLING = re.compile(
    rb"(?!(?:\w*(?:Error|Exception)|isinstance|instanceof|hasattr|getattr|(?i:startswith|endswith)|includes|contains"
    rb"|continue|undefined|function|result)$)(?:\w{7,}|\".{4,}\")"
)


class ClauseDiff:
    """The product code that one commit removed and added, clause by clause."""

    def __init__(self, code: ChangedCode, commit: int, texts: dict[int, EditText]) -> None:
        self.commit, self.texts, self._origin = commit, texts, code.authorship.lines.origin
        removed, added = code.removed[rows_with(code.removed_by, commit)], code.added[rows_with(code.added_by, commit)]
        self.removed = [piece for old, _ in texts.values() for piece in old.pieces(old.positions(removed))]
        self.added = [piece for _, new in texts.values() for piece in new.pieces(new.positions(added))]
        self.new_form = pair_up(self.removed, self.added)
        self.old_form = {new: old for old, new in self.new_form.items()}

    def in_place(self, piece: Piece, forms: dict[Piece, Piece]) -> Clause | None:
        """Give a piece's entry in `new_form` or `old_form`, if that stands in its own hunk."""
        other = forms.get(piece)
        return other.clause if other and (other.edit, other.hunk) == (piece.edit, piece.hunk) else None

    def words_gained(self, added: Piece) -> frozenset[bytes]:
        old = self.old_form.get(added)
        return added.clause.words - old.clause.words if old else added.clause.words

    def places_now(self, old: FileText, positions: list[int]) -> dict[int, list[int]]:
        """Find where some old lines stand after the commit, kept, moved or reworded: by edit, their positions.

        Their own edit comes first.
        """
        origins = self._origins(old.lines[positions])
        elsewhere = {place for origin in origins.tolist() for place in self._new_places.get(origin, ())}
        found = defaultdict[int, list[int]](list)
        found[old.edit] = np.flatnonzero(is_among(self._origins(self.texts[old.edit].new.lines), origins)).tolist()
        for edit, position in sorted(elsewhere):
            if edit != old.edit:
                found[edit].append(position)
        for piece in old.pieces(positions):
            if piece in self.new_form:
                found[self.new_form[piece].edit].append(self.new_form[piece].position)
        return found

    def _origins(self, lines: np.ndarray) -> np.ndarray:
        """A line of unknown origin stands for itself."""
        return np.where(self._origin[lines] == NONE, lines, self._origin[lines])

    @cached_property
    def _new_places(self) -> dict[int, list[tuple[int, int]]]:
        """By origin, the edit and the position of each line that is new in its file."""
        places = defaultdict(list)
        for edit, (_, new) in self.texts.items():
            positions = np.flatnonzero(new.is_changed)
            for origin, position in zip(self._origins(new.lines[positions]).tolist(), positions.tolist(), strict=True):
                places[origin].append((edit, position))
        return places

    @cached_property
    def added_in(self) -> defaultdict[int, list[Piece]]:
        return grouped(self.added, lambda piece: piece.edit)

    @cached_property
    def added_words(self) -> set[bytes]:
        return words_of(self.added)

    @cached_property
    def removed_with_word(self) -> defaultdict[bytes, list[Piece]]:
        holders = defaultdict(list)
        for piece in self.removed:
            for word in piece.clause.words:
                holders[word].append(piece)
        return holders

    @cached_property
    def new_words(self) -> frozenset[bytes]:
        """The words that the commit wrote, less those that a reworded clause merely kept."""
        return frozenset().union(*map(self.words_gained, self.added))

    def writes_in(self, edit: int) -> bool:
        """Tell whether a file gains a word, other than by a renaming."""
        old_forms = ((piece, self.in_place(piece, self.old_form)) for piece in self.added_in[edit])
        return any(
            self.words_gained(new) and not (old and differs_by_a_name(old, new.clause)) for new, old in old_forms
        )

    @cached_property
    def hunks(self) -> set[tuple[int, int]]:
        return {(piece.edit, piece.hunk) for piece in (*self.removed, *self.added)}

    @cached_property
    def hunks_in(self) -> Counter[int]:
        """How many each edit has."""
        return Counter(edit for edit, _ in self.hunks)

    @property
    def is_large(self) -> bool:
        return len(self.added) > _CLAUSES_IN_LARGE_COMMIT

    def speaks_of(self, words: Iterable[bytes]) -> bool:
        """Tell whether new or moved code has half of the telling ones among some words, be that in longer names."""
        telling = {word.lower().strip(b'_"') for word in words if _TELLING.fullmatch(word)}
        return bool(telling) and 2 * sum(word in self._new_text for word in telling) >= len(telling)

    def makes_calls_of(self, pieces: Iterable[Piece]) -> bool:
        """Tell whether new or moved code makes half of the calls of what some clauses do."""
        actions = (piece.clause for piece in pieces if not (piece.clause.is_condition or piece.clause.is_exit))
        calls = {call for action in actions for call in action.calls}
        return bool(calls) and 2 * len(calls & self._words_placed) >= len(calls)

    @cached_property
    def _words_placed(self) -> frozenset[bytes]:
        """The words that are new where they stand."""
        moved = (piece.clause.words for piece in self.added if not self.in_place(piece, self.old_form))
        return self.new_words.union(*moved)

    @cached_property
    def _new_text(self) -> bytes:
        return b" ".join(self._words_placed).lower()

    def is_lost(self, removed: Piece) -> bool:
        """Tell whether a clause stands nowhere in the new code: not reworded, nor spread over several clauses."""
        return removed not in self.new_form and not self._has_words_of(removed.clause)

    def _has_words_of(self, clause: Clause) -> bool:
        """Tell whether one hunk gains more than half of a clause's words."""
        holders = sorted((self._hunks_gaining.get(word, set()) for word in clause.words), key=len)
        # Such a hunk has one of the rarer half, so a large commit's other hunks need no look.
        candidates = chain.from_iterable(holders[: (len(holders) + 1) // 2])
        return any(2 * sum(hunk in hunks for hunks in holders) > len(holders) for hunk in candidates)

    @cached_property
    def _hunks_gaining(self) -> dict[bytes, set[tuple[int, int]]]:
        """By word, the edits and hunks in which it is new."""
        hunks = defaultdict(set)
        for piece in self.added:
            for word in self.words_gained(piece):
                hunks[word].add((piece.edit, piece.hunk))
        return hunks


def grouped(pieces: Iterable[Piece], key: Callable[[Piece], Key]) -> defaultdict[Key, list[Piece]]:
    groups = defaultdict(list)
    for piece in pieces:
        groups[key(piece)].append(piece)
    return groups


def words_of(pieces: Iterable[Piece]) -> set[bytes]:
    return {word for piece in pieces for word in piece.clause.words}


def clause_diffs(code: ChangedCode, commits: Sequence[int]) -> Iterator[ClauseDiff]:
    def edits_of(commit: int) -> list[int]:
        places = code.removed_at[rows_with(code.removed_by, commit)], code.added_at[rows_with(code.added_by, commit)]
        return np.unique(code.authorship.edit_of_place[np.concatenate(places)]).tolist()

    for first in range(0, len(commits), _COMMITS_AT_ONCE):
        edits = {commit: edits_of(commit) for commit in commits[first : first + _COMMITS_AT_ONCE]}
        texts = Texts(code.authorship).read(edit for own in edits.values() for edit in own)
        for commit, own in edits.items():
            yield ClauseDiff(code, commit, {edit: texts[edit] for edit in own})


def pair_up(removed: Sequence[Piece], added: Sequence[Piece]) -> dict[Piece, Piece]:
    """Give removed clauses their new forms, one to one. The surest kinds of match choose first."""
    pairs: dict[Piece, Piece] = {}
    for match in (_equal_in_place, _equal_elsewhere, _alike_in_place, _alike_elsewhere):
        taken = set(pairs.values())
        pairs |= match([old for old in removed if old not in pairs], [new for new in added if new not in taken])
    return pairs


def _equal_in_place(removed: list[Piece], added: list[Piece]) -> dict[Piece, Piece]:
    return _equal(removed, added, lambda piece: (piece.edit, piece.hunk, piece.clause.tokens))


def _equal_elsewhere(removed: list[Piece], added: list[Piece]) -> dict[Piece, Piece]:
    return _equal(removed, added, lambda piece: piece.clause.tokens)


def _alike_in_place(removed: list[Piece], added: list[Piece]) -> dict[Piece, Piece]:
    return _alike(removed, added, lambda piece: (piece.edit, piece.hunk), _ALIKE_IN_PLACE)


def _alike_elsewhere(removed: list[Piece], added: list[Piece]) -> dict[Piece, Piece]:
    return _alike(removed, added, lambda piece: None, _ALIKE_ELSEWHERE)


def _equal(removed: list[Piece], added: list[Piece], key: Callable[[Piece], Hashable]) -> dict[Piece, Piece]:
    waiting = grouped(reversed(added), key)
    return {old: waiting[key(old)].pop() for old in removed if waiting[key(old)]}


def _alike(
    removed: list[Piece], added: list[Piece], scope: Callable[[Piece], Hashable], least: float
) -> dict[Piece, Piece]:
    holders = defaultdict(list)
    for at, new in enumerate(added if removed else ()):
        for token in set(new.clause.tokens):
            holders[scope(new), token].append(at)
    scored = []
    for old in removed:
        lists = (holders.get((scope(old), token), ()) for token in old.clause.tokens)
        for at in {at for each in lists if len(each) <= _MOST_HOLDERS for at in each}:
            if (score := likeness(old.clause, added[at].clause)) >= least:
                is_other_kind = old.clause.is_condition != added[at].clause.is_condition
                scored.append((-score, is_other_kind, old, added[at]))
    pairs: dict[Piece, Piece] = {}
    taken = set()
    for _, _, old, new in sorted(scored):
        if old not in pairs and new not in taken:
            pairs[old] = new
            taken.add(new)
    return pairs
