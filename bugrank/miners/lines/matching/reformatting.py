"""Which new lines are old ones in another form, in their place. Quick tests pick what is worth a closer look."""

import re

import numpy as np

from bugrank.extractors.comments import CLOSED
from bugrank.extractors.form.styles import style_of
from bugrank.extractors.kinds import Kind
from bugrank.extractors.pairs import distinct, is_among, pair_keys
from bugrank.extractors.versions import own_prefix, without_version_numbers
from bugrank.miners.lines.ledger import TELLING_CHARACTERS
from bugrank.miners.lines.matching.passages import Suspects, compare_passages
from bugrank.miners.lines.matching.replacements import Replacements

_LINES_SEARCHED = 200
_BREAK_BETWEEN_WORDS = re.compile(rb"(?<=\w)\n+(?=\w)")


def match_layout(hunks: Replacements) -> None:
    old, new = _equal_lines(hunks)
    hunks.link(old, new)
    _match_stamps(hunks)
    for hunk in np.flatnonzero(_may_be_form(hunks, np.arange(len(hunks.version)))).tolist():
        _match_rewrapped(hunks, hunk)
    suspects = _suspects(hunks, old, new)
    versions = distinct(hunks.version[suspects.of_form | suspects.of_depth]).tolist()
    for version, texts in zip(versions, hunks.texts(versions), strict=True):
        compare_passages(hunks, version, texts, suspects)


def _equal_lines(hunks: Replacements) -> tuple[np.ndarray, np.ndarray]:
    """Pair the lines of a hunk whose code is the same, as long as they keep their order."""
    removed, added = hunks.removed.left(), hunks.added.left()
    old_keys, new_keys = (
        pair_keys(side.hunk[left], side.key[left]) for side, left in ((hunks.removed, removed), (hunks.added, added))
    )
    shared = is_among(new_keys, old_keys)
    added, new_keys = added[shared], new_keys[shared]
    firsts = np.searchsorted(hunks.removed.hunk[removed], hunks.added.hunk[added])
    # A lone bracket must not leap ahead, past the lines that say more.
    reaches = np.where(hunks.added.length[added] < TELLING_CHARACTERS, 2, _LINES_SEARCHED)
    keys, cursor, old, new = old_keys.tolist(), 0, [], []
    for at, (key, first, reach) in enumerate(zip(new_keys.tolist(), firsts.tolist(), reaches.tolist(), strict=True)):
        cursor = max(cursor, first)
        try:
            cursor = keys.index(key, cursor, cursor + reach) + 1
        except ValueError:
            continue
        old.append(cursor - 1)
        new.append(at)
    return removed[old], added[new]


def _match_stamps(hunks: Replacements) -> None:
    """Link the stamps that bear the project's name, which only the file's path can show."""
    old_count, new_count = hunks.removed.sum_left(), hunks.added.sum_left()
    is_declaration = hunks.lines.kind[hunks.added.lines] == Kind.DECLARATION
    possible = (old_count == new_count) & (hunks.added.sum_left(is_declaration) > 0) & hunks.has_text
    for hunk in np.flatnonzero(possible).tolist():
        if prefix := own_prefix(hunks.versions[hunks.version[hunk]].path):
            old, new = (side.left_in(range(hunk, hunk + 1)) for side in (hunks.removed, hunks.added))
            before, after = (
                without_version_numbers(code, prefix) for code in (hunks.old_code(old), hunks.new_code(new))
            )
            is_same = np.array(list(map(bytes.__eq__, before, after)))
            hunks.link(old[is_same], new[is_same])


def _sums(hunks: Replacements, starts: np.ndarray, values: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Add up a column, or count, over the removed and the added lines that are left in each run of hunks."""
    old, new = (
        np.add.reduceat(side.sum_left(1 if values is None else values[side.lines]), starts)
        for side in (hunks.removed, hunks.added)
    )
    return old, new


def _may_be_form(hunks: Replacements, starts: np.ndarray) -> np.ndarray:
    """Tell for each run of hunks whether it has code left, and the same gist on both sides."""
    old_count, new_count = _sums(hunks, starts)
    old_gist, new_gist = _sums(hunks, starts, hunks.lines.gist)
    return (old_gist == new_gist) & (old_count + new_count > 0) & np.logical_and.reduceat(hunks.has_text, starts)


def _match_rewrapped(hunks: Replacements, hunk: int) -> None:
    """Where line breaks mean nothing, a hunk that only has other ones needs no closer look."""
    if hunks.dialects[hunk].layout != "free":
        return
    old, new = (side.of_hunks(range(hunk, hunk + 1)) for side in (hunks.removed, hunks.added))
    before, after = (b"\n".join(code) for code in (hunks.old_code(old), hunks.new_code(new)))
    states = hunks.lines.open_after[np.append(hunks.removed.lines[old], hunks.added.lines[new])]
    if b"#" in before or _unwrapped(before) != _unwrapped(after) or (states != CLOSED).any():
        return
    old, new = old[hunks.removed.length[old] > 0], new[hunks.added.length[new] > 0]
    # Each new line takes the author of the old line in which it starts.
    old_ends, new_lengths = hunks.removed.length[old[:-1]].cumsum(), hunks.added.length[new]
    sources = old[old_ends.searchsorted(new_lengths.cumsum() - new_lengths, side="right")]
    is_left = hunks.added.is_left[new]
    hunks.link(sources[is_left], new[is_left])
    hunks.removed.is_left[old] = False


def _unwrapped(code: bytes) -> bytes:
    return _BREAK_BETWEEN_WORDS.sub(b" ", code).replace(b"\n", b"")


def _suspects(hunks: Replacements, old: np.ndarray, new: np.ndarray) -> Suspects:
    """`old` and `new` are the entries whose code is the same."""
    starts = np.flatnonzero(np.diff(hunks.version, prepend=-1))  # each file's first hunk
    sizes = np.diff(starts, append=len(hunks.version))
    of_form = _has_the_same_words(hunks, starts, sizes) | _may_regroup_imports(hunks, starts, sizes)
    # A file that is new or gone has nothing to compare.
    old_size = np.array([len(hunks.versions[version].base) for version in hunks.version[starts].tolist()])
    growth = np.add.reduceat(hunks.count - np.diff(hunks.removed.bounds), starts)
    of_form &= np.repeat((old_size > 0) & (old_size + growth > 0), sizes)

    indent, hunk = hunks.lines.indent, hunks.added.hunk[new]
    has_meaning = np.array([dialect.layout in ("nesting", "columns") for dialect in hunks.dialects])
    is_indented = has_meaning[hunk] & (indent[hunks.removed.lines[old]] != indent[hunks.added.lines[new]])
    of_depth = np.bincount(hunk[is_indented], minlength=len(hunks.version)) > 0
    was_entry = np.full(len(hunks.added.lines), -1)
    was_entry[new[is_indented]] = old[is_indented]
    return Suspects(of_form, _without_new_blocks(hunks, of_depth), was_entry)


def _has_the_same_words(hunks: Replacements, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Tell for each hunk whether its two sides add up alike, or else those of its whole file."""
    lines, each_hunk = hunks.lines, np.arange(len(hunks.version))
    has_code = np.add(*_sums(hunks, each_hunk)) > 0
    in_file = _may_be_form(hunks, starts)  # git cuts a reformatted file at any bracket, so that no hunk adds up
    is_alike = _may_be_form(hunks, each_hunk) | (np.repeat(in_file, sizes) & has_code)
    # Lines that are only in another order are for moves.py to judge, unless they may be the names in an import.
    lists_imports = np.array([style_of(dialect).grammar not in ("", "c") for dialect in hunks.dialects])
    for at in np.flatnonzero(in_file & np.equal(*_sums(hunks, starts, lines.key)) & ~lists_imports[starts]):
        before, after = (lines.key[each[lines.length[each] > 0]] for each in hunks.files(hunks.version[starts[at]]))
        is_alike[starts[at] : starts[at] + sizes[at]] &= np.array_equal(before, after)
    return is_alike | (lists_imports & _has_respelled_lines(hunks))


def _may_regroup_imports(hunks: Replacements, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Imports that are split or joined name their module more or less often, so their hunks do not add up."""
    old_imports, new_imports = (
        side.sum_left(hunks.lines.kind[side.lines] == Kind.IMPORT) for side in (hunks.removed, hunks.added)
    )
    old_total, new_total = np.add.reduceat(old_imports, starts), np.add.reduceat(new_imports, starts)
    in_file = np.repeat((old_total * new_total > 0) & (old_total != new_total), sizes)
    can_regroup = np.array([style_of(dialect).grammar in ("py", "js", "rs") for dialect in hunks.dialects])
    return in_file & can_regroup & (old_imports + new_imports > 0)


def _has_respelled_lines(hunks: Replacements) -> np.ndarray:
    """Tell for each hunk whether one of its lines has the gist of a removed one, and yet other code."""
    gist = hunks.lines.gist
    removed, added = (
        np.flatnonzero(side.is_left & (side.length >= TELLING_CHARACTERS)) for side in (hunks.removed, hunks.added)
    )

    def is_shared(old_values: np.ndarray, new_values: np.ndarray) -> np.ndarray:
        old_pairs = pair_keys(hunks.removed.hunk[removed], old_values[removed])
        return is_among(pair_keys(hunks.added.hunk[added], new_values[added]), old_pairs)

    is_respelled = is_shared(gist[hunks.removed.lines], gist[hunks.added.lines]) & ~is_shared(
        hunks.removed.key, hunks.added.key
    )
    return np.bincount(hunks.added.hunk[added[is_respelled]], minlength=len(hunks.version)) > 0


def _without_new_blocks(hunks: Replacements, indented: np.ndarray) -> np.ndarray:
    """Leave out the hunks that add or remove the head of a block: their new indentation follows from that."""
    found = indented.copy()
    for hunk in np.flatnonzero(indented).tolist():
        found[hunk] = not hunks.changes_blocks(range(hunk, hunk + 1))
    return found
