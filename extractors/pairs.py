"""Sorting and searching columns of whole numbers. Two columns of numbers below 2**31 can be taken as pairs."""

import numpy as np


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Make one number of each pair, which sorts as the pair does."""
    return (first.astype(np.int64) << 32) + second


def distinct(values: np.ndarray) -> np.ndarray:
    """Do as np.unique does, about four times faster: it hashes where a sort would do."""
    ordered = np.sort(values)
    return ordered[np.diff(ordered, prepend=ordered[:1] - 1) != 0]


def is_among(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Do as np.isin does, about three times faster for numbers that lie far apart, such as keys."""
    ordered = np.sort(others)
    return (
        ordered.take(ordered.searchsorted(values), mode="clip") == values
        if len(others)
        else np.zeros(len(values), bool)
    )


def first_of_each(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Find where each distinct pair first stands."""
    return np.unique(pair_keys(first, second), return_index=True)[1]


def count_distinct(values: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """Count the distinct values in each of `size` groups."""
    # The half step keeps a negative value in its group.
    return np.bincount((distinct(pair_keys(groups, values)) + 2**31) >> 32, minlength=size)


def rows_with(rising: np.ndarray, value: int) -> slice:
    """Find the rows of a sorted column that hold a value."""
    return slice(*np.searchsorted(rising, np.array([value, value + 1], rising.dtype)).tolist())


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Join the runs of numbers that have these starts and lengths."""
    return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
