"""`bugrank table`: rank the unlabeled rows of a user's own metrics table with LIISP(os)."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from bugrank.common.errors import BugrankError
from bugrank.common.tables import Table, fold, is_missing, read_number, read_table
from bugrank.documents import SCHEMA
from bugrank.documents.table import TableDocument, TableModel, TableRow
from bugrank.learn.checks import check_share, check_target
from bugrank.learn.linear import Design, LinearLearner, linear_scores
from bugrank.learn.methods import NEGATIVE, POSITIVE, UNLABELED, OneSided
from bugrank.learn.selection import estimate_prior

_LABEL_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "buggy", "bug", "defective", "faulty", "positive"), POSITIVE),
    **dict.fromkeys(("false", "f", "no", "n", "clean", "fixed", "nondefective", "notbuggy", "negative"), NEGATIVE),
    **dict.fromkeys(("unlabeled", "unlabelled", "unknown"), UNLABELED),
}
_NAME_COLUMNS = ("path", "file path", "long name", "file", "file name", "class", "class name", "name", "module", "id")
# Numbers that say where a row is, not what it is like.
_POSITION_COLUMNS = ("", "id", "index", "row", "unnamed: 0", "line", "start line", "end line", "column", "end column")
# Fewer labels of a kind cannot give an estimate of the prior.
_FEW_LABELS = 4
_GAMMA = 0.5
_REASONS = 3


def prepare(metrics: np.ndarray) -> np.ndarray:
    """Signed logarithms, since code metrics have long tails, standardised. A missing value takes the median."""
    logs = np.sign(metrics) * np.log1p(np.abs(metrics))
    logs = np.where(np.isnan(logs), np.nanmedian(logs, axis=0), logs)
    return (logs - logs.mean(axis=0)) / np.where(np.ptp(logs, axis=0) > 0, logs.std(axis=0), 1)


def fit_model(features: np.ndarray, y: np.ndarray, prior: float | None = None) -> tuple[np.ndarray, float]:
    """A linear model by LIISP(os), or by PU learning where no row is labelled clean, and the prior that it used.

    Such tables have few labels and many correlated columns, hence the strong penalties. This is what the
    estimators' `fit` runs, without the second that importing scikit-learn takes.
    """
    learner, weight = LinearLearner(Design(features), start_alpha=0.1, alpha=0.2), np.ones(len(y))
    prior = estimate_prior(learner, y, weight, seed=0) if prior is None else check_share("prior", prior)
    method = OneSided(check_target(prior, "balanced"), start="all", non_negative=True)
    if (y == NEGATIVE).any():
        return method.fit(learner, y, weight, [_GAMMA]).models[0], prior
    return method.fit_unlabeled(learner, y, weight), prior


def table_document(
    path: str | Path,
    label: str,
    *,
    name: str | None = None,
    ignore: Sequence[str] = (),
    prior: float | None = None,
    decimal: str | None = None,
    top: int | None = None,
) -> TableDocument:
    """Rank the rows whose `label` cell is empty, the likeliest to be buggy first. `decimal` is "." or ","."""
    table = read_table(path, is_header=lambda row: sum(map(bool, row)) > 1 and fold(label) in map(fold, row))
    warnings = list(table.warnings)
    label_column = _column(table, label, "--label")
    if not table.rows:
        raise BugrankError(f"{table.name} has a header and no rows. Export it again.")
    y = _read_labels(table, label_column, decimal)
    name_column = _guess_name_column(table, label_column) if name is None else _column(table, name, "--name")
    skipped = {label_column, name_column, *table.find(*_POSITION_COLUMNS)}
    skipped |= {index for title in ignore for index in _columns(table, title, "--ignore")}
    columns, metrics = _read_metrics(table, skipped, decimal, warnings)

    ranked = np.flatnonzero(y == UNLABELED)
    if not len(ranked):
        ranked = np.flatnonzero(y == NEGATIVE)
        warnings.append("No row is unlabeled, so the rows labelled clean are ranked: they may hide bugs.")
    buggy = int(np.sum(y == POSITIVE))
    if min(buggy, len(y) - buggy) < _FEW_LABELS:
        warnings.append(f"With {buggy} buggy and {len(y) - buggy} other rows this ranking is little more than a guess.")
        prior = buggy / len(y) if prior is None else prior
    features = prepare(metrics)
    model, prior = fit_model(features, y, prior)
    scores = linear_scores(features, model).round(4) + 0.0
    names = [f"line {line}" for line in table.lines] if name_column is None else table.column(name_column)
    order = sorted(ranked.tolist(), key=lambda row: (-scores[row], names[row]))
    reasons = _reasons(table, columns, metrics, features * model[:-1], order[:top])
    rows = [
        TableRow(rank=rank, name=names[row], line=table.lines[row], score=float(scores[row]), reasons=why)
        for rank, (row, why) in enumerate(zip(order[:top], reasons, strict=True), 1)
    ]
    clean = int(np.sum(y == NEGATIVE))
    summary: TableModel = {
        "name": "liisp" if clean else "pu",
        "gamma": _GAMMA if clean else None,
        "prior": round(prior, 4),
        "buggy": buggy,
        "clean": clean,
        "unlabeled": int(np.sum(y == UNLABELED)),
    }
    used = [table.header[index] for index in columns]
    return TableDocument(schema=SCHEMA, model=summary, metrics=used, ranked=len(order), rows=rows, warnings=warnings)


def _columns(table: Table, title: str, option: str) -> list[int]:
    found = [index for index, known in enumerate(table.header) if known == title] or table.find(title)
    if not found:
        nearest = get_close_matches(title, table.header, 1)
        known = ", ".join(repr(known[:40]) for known in table.header[:12])
        if len(table.header) > 12:
            known += ", ..."
        hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Name one of its columns: {known}"
        raise BugrankError(f"{option}: {table.name} has no column {title!r}. {hint}")
    return found


def _column(table: Table, title: str, option: str) -> int:
    first, *others = _columns(table, title, option)
    if others:
        raise BugrankError(f"{option}: {table.name} has {len(others) + 1} columns named {title!r}. Rename all but one.")
    return first


def _read_labels(table: Table, column: int, decimal: str | None) -> np.ndarray:
    cells = table.column(column)
    meanings = {cell: _label(cell, decimal) for cell in dict.fromkeys(cells)}
    for cell, meaning in meanings.items():
        if meaning is None:
            raise BugrankError(
                f"{table.name}, line {table.lines[cells.index(cell)]}: {cell[:40]!r} in column "
                f"{table.header[column]!r} is not a label. Write 1, yes or a count of bugs for a buggy row, "
                "0 or no for a clean one, and nothing for an unlabeled one."
            )
    y = np.array([meanings[cell] for cell in cells])
    if not (y == POSITIVE).any():
        raise BugrankError(f"No row of {table.name} is buggy. Put 1 in column {table.header[column]!r} for some.")
    if (y == POSITIVE).all():
        raise BugrankError(f"Every row of {table.name} is buggy. Add the rows to rank, with an empty label.")
    return y


def _label(cell: str, decimal: str | None) -> int | None:
    if is_missing(cell):
        return UNLABELED
    if fold(cell) in _LABEL_WORDS:
        return _LABEL_WORDS[fold(cell)]
    # Only the sign matters, so it is safe to read "1,000" either way.
    number = read_number(cell, decimal or ("," if "," in cell else "."))
    if number is None or (number < 0 and number != -1):
        return None
    return int(np.sign(number))


def _guess_name_column(table: Table, label_column: int) -> int | None:
    """The column that tells most rows apart, among those with a usual title, or else among those of text."""
    usual = [index for index in table.find(*_NAME_COLUMNS) if index != label_column]
    text = [
        index
        for index in range(len(table.header))
        if index != label_column
        and sum(any(map(str.isalpha, cell)) for cell in table.column(index)) > len(table.rows) / 2
    ]
    candidates = [index for index in usual if index in text] or text or usual
    distinct = {index: len(set(table.column(index))) for index in candidates}
    # A readable name that repeats now and then is better than a unique key.
    return next((index for index in candidates if distinct[index] >= 0.9 * max(distinct.values())), None)


def _read_metrics(
    table: Table, skipped: set[int | None], decimal: str | None, warnings: list[str]
) -> tuple[list[int], np.ndarray]:
    columns, values = [], []
    # By title, so that the order of the columns cannot change a rounding or a reason.
    for index in sorted(set(range(len(table.header))) - skipped, key=lambda index: (fold(table.header[index]), index)):
        numbers = table.numbers(index, decimal)
        if numbers is not None and np.nanmin(numbers) < np.nanmax(numbers):
            columns.append(index)
            values.append(numbers)
        elif numbers is None and (place := table.stray_text(index)):
            warnings.append(f"{place} is not a number, so the column is no metric. Correct it, or --ignore the column.")
    if not columns:
        raise BugrankError(f"{table.name} has no column of numbers that vary. Add at least one metric.")
    metrics = np.array(values).T
    if missing := int(np.isnan(metrics).sum()):
        warnings.append(f"{missing} empty metric cell(s) were given their column's median.")
    return columns, metrics


def _reasons(
    table: Table, columns: list[int], metrics: np.ndarray, pushes: np.ndarray, rows: list[int]
) -> list[list[str]]:
    """Name the metrics that raise each row's score most, and say where each stands in its column."""
    known = [np.sort(column[~np.isnan(column)]) for column in metrics.T]
    below = np.array([np.searchsorted(k, c, "left") / len(k) for k, c in zip(known, metrics.T, strict=True)]).T
    above = np.array([1 - np.searchsorted(k, c, "right") / len(k) for k, c in zip(known, metrics.T, strict=True)]).T
    pushes = np.where(np.isnan(metrics), 0, pushes)

    def reason(row: int, metric: int) -> str:
        share, side = max((below[row, metric], "above"), (above[row, metric], "below"))
        return f"{table.header[columns[metric]]} {metrics[row, metric]:.10g}, {side} {int(100 * share + 1e-9)}% of rows"

    strongest = np.argsort(-pushes, axis=1, kind="stable")[:, :_REASONS]
    return [[reason(row, metric) for metric in strongest[row] if pushes[row, metric] > 0] for row in rows]
