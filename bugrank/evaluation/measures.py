"""How well an order finds the units that later needed a fix.

Ties never favour us: within a tie bugrank takes the worst order, and every other ranker the mean of all orders.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bugrank.documents.backtest import LINE_SHARES, Cutoff, Measures

BUDGET = 0.2


@dataclass(frozen=True)
class Order:
    """Runs of tied units, best first."""

    size: np.ndarray
    buggy: np.ndarray
    lines: np.ndarray

    @classmethod
    def at_worst(cls, priority: np.ndarray, buggy: np.ndarray, lines: np.ndarray) -> Order:
        order = np.lexsort((-lines, buggy, -priority))
        return cls(np.ones(len(order), int), buggy[order].astype(float), lines[order].astype(float))

    @classmethod
    def on_average(cls, priority: np.ndarray, buggy: np.ndarray, lines: np.ndarray) -> Order:
        _, run = np.unique(-priority, return_inverse=True)
        return cls(np.bincount(run), np.bincount(run, buggy), np.bincount(run, lines))

    def _each(self, values: np.ndarray) -> np.ndarray:
        return np.repeat(values, self.size)

    def hits_at_k(self) -> np.ndarray:
        """|S@k ∩ B| for k = 1, 2, ..."""
        return np.cumsum(self._each(self.buggy / self.size))

    def average_precision(self) -> float:
        rank = np.arange(1, self.size.sum() + 1)
        tied_above = rank - 1 - self._each(np.cumsum(self.size) - self.size)
        other_hits = tied_above * self._each((self.buggy - 1) / np.maximum(self.size - 1, 1))
        hits_if_hit = self._each(np.cumsum(self.buggy) - self.buggy) + other_hits + 1
        return float(self._each(self.buggy / self.size) @ (hits_if_hit / rank) / self.buggy.sum())

    def recall_in_budget(self) -> float:
        """The share of buggy units that lie wholly within the first 20% of the lines."""
        within = np.cumsum(self._each(self.lines / self.size)) <= BUDGET * self.lines.sum()
        return float(self._each(self.buggy / self.size)[within].sum() / self.buggy.sum())

    def recall_by_lines(self) -> np.ndarray:
        """The share of buggy units found within each of LINE_SHARES of the lines."""
        read = np.cumsum(self._each(self.lines / self.size))
        found = np.concatenate([[0], self.hits_at_k()]) / self.buggy.sum()
        # The tolerance keeps a sum's last digits from leaving out the last unit.
        return found[np.searchsorted(read, np.array(LINE_SHARES) * self.lines.sum() + 1e-6, side="right")]

    def effort_area(self) -> float:
        """The area under the share of buggy units found, against the share of lines read."""
        return float(self.lines @ (np.cumsum(self.buggy) - self.buggy / 2) / self.lines.sum() / self.buggy.sum())

    def auc(self) -> float:
        """The chance that a buggy unit comes before a clean one."""
        clean = self.size - self.buggy
        if not clean.any():
            return 1.0
        return float(clean @ (np.cumsum(self.buggy) - self.buggy / 2) / clean.sum() / self.buggy.sum())

    def clean_before_first_hit(self) -> float:
        first = int(np.argmax(self.buggy > 0))
        return float(self.size[:first].sum() + (self.size[first] - self.buggy[first]) / (self.buggy[first] + 1))


def measure(order: Order, buggy: np.ndarray, lines: np.ndarray, k: int) -> Measures:
    """Measure an order. There must be at least one buggy unit, and at least one line in every unit."""
    k = min(k, len(buggy))
    hits = float(order.hits_at_k()[k - 1])
    best, worst = (Order.on_average(sign * buggy / lines, buggy, lines).effort_area() for sign in (1, -1))
    return {
        "hits": hits,
        "precision_at_k": hits / k,
        "recall_at_k": hits / int(buggy.sum()),
        "average_precision": order.average_precision(),
        "recall_at_20_percent_lines": order.recall_in_budget(),
        "popt": (order.effort_area() - worst) / (best - worst) if best > worst else 1.0,
        "clean_before_first_hit": order.clean_before_first_hit(),
        "auc": order.auc(),
    }


def mean_curves(cutoffs: Sequence[Cutoff]) -> dict[str, list[float]]:
    """Average each ranker's hits at k. A cut-off with fewer units than k has found all that it will."""
    longest = max(cutoff["ranked"] for cutoff in cutoffs)
    curves = {name: [cutoff["rankers"][name]["hits_at_k"] for cutoff in cutoffs] for name in cutoffs[0]["rankers"]}
    return {
        name: [sum(hits[min(k, len(hits) - 1)] for hits in found) / len(found) for k in range(longest)]
        for name, found in curves.items()
    }


def mean_recall_curves(cutoffs: Sequence[Cutoff]) -> dict[str, list[float]]:
    """Average each ranker's recall by lines read."""
    return {
        name: np.mean([cutoff["rankers"][name]["recall_by_lines"] for cutoff in cutoffs], axis=0).tolist()
        for name in cutoffs[0]["rankers"]
    }
