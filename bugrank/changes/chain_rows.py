"""Chains of fixes in documents: the functions that have the longest, and the notes on a change that touches one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from bugrank.changes.squashing import Squash
from bugrank.common.cache import Cache
from bugrank.common.wording import count, valid_text
from bugrank.documents.causes import FunctionChain
from bugrank.documents.notes import Note
from bugrank.extractors.kinds import Kind
from bugrank.miners.lines.causes import Fixes
from bugrank.miners.lines.chains import Chains, Step
from bugrank.miners.units.outlining import outline_blobs
from bugrank.study.study import Study

_FUNCTIONS_NAMED = 5
_STEPS_NAMED = 4
_WORDS = {"follow-up": "needed the fix", "revert": "was reverted by", "retry": "was tried again in"}


def longest_chains(study: Study, period: np.ndarray | None) -> list[FunctionChain]:
    """Name the function in which each of the longest chains ends. A chain in a deleted file no longer matters."""
    chains, authorship, history = study.chains, study.authorship, study.history
    since = None if period is None else frozenset(period.tolist())
    followed = {step.follows for step in chains.steps.values() if since is None or step.commit in since}
    found = filter(None, (chains.up_to(commit, since) for commit in chains.steps.keys() - followed))
    path_of = {file: path for path, file in history.live_files.items() if path.startswith(study.repository.folder)}
    rows: dict[tuple[str, str | None], FunctionChain] = {}
    for chain in sorted(found, key=lambda chain: (len(chain), chain[-1].commit), reverse=True):
        place = chains.place_of(chain[-1])
        edit = int(authorship.edit_of_place[place])
        if (path := path_of.get(int(history.files[edit]))) and (blob := history.log.blobs(edit)[1]):
            line = authorship.ledger.places.position[place] + bool(authorship.ledger.places.lines[place])
            functions = outline_blobs(study.repository, {path: blob}, study.cache)[path].functions
            name = next((unit.name for unit in functions if unit.line <= line <= unit.end_line), None)
            rows.setdefault((path, name), FunctionChain(path=valid_text(path), name=name, steps=chains.rows(chain)))
        if len(rows) == _FUNCTIONS_NAMED:
            break
    return list(rows.values())


def chain_notes(change: Squash, undone: Sequence[Note], cache: Cache) -> Iterator[Note]:
    """Note each chain whose lines the change rewrites, unless it undoes one of those fixes: that says more."""
    code, history = change.code, change.history
    authorship = code.authorship
    removed = code.removed[change.removed]
    is_logic = authorship.lines.kind[removed] != Kind.IMPORT
    writers, places = authorship.authors(removed[is_logic]), code.removed_at[change.removed][is_logic]
    if not (writers >= 0).any():
        return
    chains = Chains(authorship.until(change.base), Fixes(history.until(change.base), cache=cache))
    seen = {note["fix"]["sha"] for note in undone}
    for writer, place in zip(writers.tolist(), places.tolist(), strict=True):
        edit = int(authorship.edit_of_place[place])
        if not 0 <= writer <= change.base or history.log.edits.new_path[edit] < 0:
            continue
        chain = chains.through(max(int(history.fix_of[writer]), writer))
        if chain and seen.isdisjoint(shas := [history.sha(step.commit) for step in chain]):
            seen.update(shas)
            path, line = valid_text(change.path_of(edit)), change.line_of(place)
            yield Note(kind="fix_chain", path=path, line=line, text=_text(chain, shas), chain=chains.rows(chain))


def _text(chain: list[Step], shas: list[str]) -> str:
    steps = [f"{_WORDS[step.role]} {sha[:10]}" for step, sha in zip(chain[1:], shas[1:], strict=True)]
    more = f", and {count(len(steps) - _STEPS_NAMED, 'more step')} followed" if steps[_STEPS_NAMED:] else ""
    return f"These lines were hard to get right: the fix {shas[0][:10]} {', which '.join(steps[:_STEPS_NAMED])}{more}."
