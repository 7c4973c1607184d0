"""The commits that made some lines what they are."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from bugrank.extractors.clauses import clauses_of, comment_clause
from bugrank.extractors.endings import Dialect
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.ledger import CONTEXT, NONE
from bugrank.miners.lines.pasts import Form, changes_to, earlier_forms


class Shaped(NamedTuple):
    writer: int  # past moves and layout; NONE where the clone does not reach that far
    commits: frozenset[int]  # that wrote, rewrote or reordered it, or removed code just above it


def shaped_by(authorship: Authorship, lines: np.ndarray, texts: list[bytes], dialect: Dialect) -> list[Shaped]:
    """Take lines that stand together, with their text. A blank line or a lone bracket goes with the line before."""
    is_code = authorship.lines.length[lines] > 0
    clauses = [
        clauses_of(text, dialect) if code else comment_clause(text) for text, code in zip(texts, is_code, strict=True)
    ]
    starts = [(at, clause) for at, own in enumerate(clauses) for clause in own]
    pasts = earlier_forms(authorship, [(int(lines[at]), clause) for at, clause in starts], by_place=True)
    writers = authorship.authors(lines).tolist()
    line_of: dict[int, set[int]] = defaultdict(set)  # for the origin of each earlier form, the lines that it became
    commits: list[set[int]] = [set() for _ in texts]
    for (at, _), forms in zip(starts, pasts, strict=True):
        written = _that_wrote(authorship, forms, is_code[at])
        commits[at].update(form.commit for form in written)
        for form in written:
            line_of[form.line].add(at)
        if written and not is_code[at]:  # the ledger follows only code through moves
            writers[at] = written[0].commit
    for at, commit in _that_reordered_or_removed(authorship, line_of):
        commits[at].add(commit)
    found = [Shaped(writer, frozenset({writer, *own} - {NONE})) for writer, own in zip(writers, commits, strict=True)]
    before = next((at for at, own in enumerate(clauses) if own), None)
    for at, own in enumerate(clauses):
        before = at if own else before
        found[at] = found[at if before is None else before]
    return found


def _that_wrote(authorship: Authorship, forms: list[Form], is_code: bool) -> list[Form]:
    """Leave out a new place or layout, an ignored commit, and the oldest commit of a shallow clone."""
    history, origin, kept = authorship.history, authorship.lines.origin, []
    for form, before in zip(forms, [*forms[1:], None], strict=False):
        is_same = origin[form.line] != form.line if is_code else before is not None and before.clause == form.clause
        if not (is_same or history.is_ignored[form.commit] or history.is_boundary[form.commit]):
            kept.append(form)
    return kept


def _that_reordered_or_removed(authorship: Authorship, line_of: dict[int, set[int]]) -> list[tuple[int, int]]:
    """Find the commits that put one of the lines elsewhere, or changed the code between two of them."""
    is_ours = np.zeros(authorship.line_count + 1, bool)
    is_ours[list(line_of)] = True
    origin = np.append(authorship.lines.origin, NONE)
    found = [(at, commit) for line, commit in changes_to(authorship, list(line_of)) for at in line_of[line]]
    context = origin[authorship.context]
    above, below = context[:, :CONTEXT], context[:, CONTEXT:]
    only_removes = ~np.isin(np.arange(len(context)), authorship.additions[1])
    for place in np.flatnonzero(is_ours[above].any(axis=1) & is_ours[below].any(axis=1) & only_removes).tolist():
        upper = min(at for line in above[place][is_ours[above[place]]].tolist() for at in line_of[line])
        lower = min(line_of[below[place][is_ours[below[place]]][0]])
        if upper < lower:
            found.append((lower, int(authorship.commit_of_place[place])))
    return [(at, commit) for at, commit in found if not authorship.history.is_ignored[commit]]
