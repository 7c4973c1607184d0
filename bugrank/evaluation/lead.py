"""Our lead over another ranker, with the uncertainty that a few cut-offs leave."""

from collections.abc import Sequence

import numpy as np

from bugrank.documents import plain_number
from bugrank.documents.backtest import Gap

CONFIDENCE = 0.95


def lead(ours: Sequence[float], theirs: Sequence[float], independent: float) -> Gap:
    """A paired t interval. Cut-offs whose horizons overlap share their fixes, and count as `independent` ones."""
    from scipy.special import stdtrit

    gaps = np.subtract(ours, theirs)
    mean, samples = float(gaps.mean()), min(len(gaps), round(independent))
    if samples < 2:
        return {"mean": plain_number(mean), "interval": None, "within_noise": True}
    margin = float(stdtrit(samples - 1, (1 + CONFIDENCE) / 2) * gaps.std(ddof=1) / np.sqrt(samples))
    interval = [plain_number(mean - margin), plain_number(mean + margin)]
    return {"mean": plain_number(mean), "interval": interval, "within_noise": interval[0] <= 0 <= interval[1]}
