"""Entering what matching found in the ledger. Batches must come in their order."""

from __future__ import annotations

from array import array

import numpy as np

from bugrank.miners.history.history import History
from bugrank.miners.lines.ledger import Ledger, column
from bugrank.miners.lines.matching.job import Matches
from bugrank.miners.lines.restoring import key_sums, restored_lines


def enter_matches(history: History, ledger: Ledger, matches: Matches, restores_authors: bool) -> None:
    first_place, removals = len(ledger.places.version), matches.removals
    removed_sum = key_sums(ledger, removals["line"], removals["place"], len(matches.context))
    tables = (
        (ledger.lines, matches.new_lines),
        (ledger.places, matches.places | {"removed_sum": removed_sum}),
        (ledger.removals, removals | {"place": first_place + removals["place"]}),
    )
    for table, columns in tables:
        for name, values in columns.items():
            _extend(getattr(table, name), values)
    _extend(ledger.context, matches.context)
    old, new = matches.kept_from, matches.keeping
    if restores_authors and len(matches.context):
        removed, restored = restored_lines(history, ledger, first_place)
        old, new = np.append(old, removed), np.append(new, restored)
    _pass_on_origins(ledger, old, new)


def _pass_on_origins(ledger: Ledger, old: np.ndarray, new: np.ndarray) -> None:
    """A line may be moved several times in one batch, so its origin takes as many rounds to arrive."""
    # A line that was put elsewhere may also look restored. It can have only one origin, and the first match is surer.
    new, first = np.unique(new, return_index=True)
    old, origin = old[first], column(ledger.lines.origin)
    while not np.array_equal(origin[new], origin[old]):
        origin[new] = origin[old]


def _extend(values: array[int], more: np.ndarray) -> None:
    values.frombytes(more.astype(values.typecode).tobytes())
