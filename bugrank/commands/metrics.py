"""The document of `bugrank metrics`: code metrics at one revision, and for files their history too."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, cast

from bugrank.common.errors import BugrankError
from bugrank.common.settings import ROWS_KEY
from bugrank.common.wording import count, valid_text
from bugrank.documents import unit_list
from bugrank.documents.metrics import COLUMNS, HistoryMetrics, MetricsDocument, MetricsRow
from bugrank.extractors.code import MAX_PARSED_BYTES, FileMetrics, Unit, measure_many
from bugrank.extractors.days import DAY
from bugrank.miners.git.blobs import BlobMemo, ContentReader, Sources
from bugrank.miners.git.repository import MAX_BLOB_BYTES, UNSHALLOW
from bugrank.miners.history.roles import Role, Roles
from bugrank.miners.history.roles.contents import read_contents
from bugrank.study.envelope import all_warnings, head, head_without_history
from bugrank.study.study import Study

if TYPE_CHECKING:
    from bugrank.miners.history.history import History


def metrics_document(
    study: Study, level: str | None, top: int | None, all_rows: bool = False, usual_top: int | None = None
) -> MetricsDocument:
    """Measure the units, and list the most complex. `usual_top` holds where no flag or config says how many."""
    level = study.config.get("metrics.level", level, "file")
    top = study.config.limit("metrics.top", top, all_rows, usual_top)
    repository = study.repository
    blobs = _product_blobs(study)
    sizes = dict(zip(blobs, repository.blob_sizes([blob.encode() for blob in blobs.values()]), strict=True))
    measured = _measure(study, blobs)
    warnings = _unmeasured(measured, sizes, level)
    # Only files need the history, which a clone of depth 1 does not have.
    with_history = level == "file" and study.revision not in repository.shallow
    if level == "file":
        past = _history_metrics(study.history) if with_history else {}
        if not with_history:
            warnings.append(f"the clone is shallow, so there are no history metrics. {UNSHALLOW}")
        rows = [
            _row(level, path, measured.get(path), {"bytes": size if size >= 0 else None, **past.get(path, {})})
            for path, size in sizes.items()
        ]
    else:
        rows = [
            _row(level, path, unit, {}) for path, file in measured.items() for unit in getattr(file, ROWS_KEY[level])
        ]
    rows.sort(key=lambda row: (-(row["complexity"] or 0), row["path"], row.get("line")))
    opening = head(study) if with_history else head_without_history(study)
    return {
        **opening,
        "level": level,
        "measured": len(rows),
        **unit_list(level, rows[:top]),
        "warnings": all_warnings(study, warnings) if with_history else [*study.warnings, *warnings],
    }


def _measure(study: Study, blobs: Mapping[str, str]) -> dict[str, FileMetrics]:
    """Measure each path's blob, leaving out those that cannot be read."""

    def work(sources: Sources) -> Iterator[object]:
        for done, file in enumerate(measure_many(sources), 1):
            study.progress(f"Measuring code: {done:,} of up to {len(blobs):,} files")
            yield file.to_json()

    found = BlobMemo(study.repository, study.cache, "code", 20_000).results(blobs, work)
    return {path: FileMetrics.from_json(saved) for path, saved in found.items()}


def _row(level: str, path: str, code: FileMetrics | Unit | None, others: Mapping[str, int | None]) -> MetricsRow:
    """Fill the level's columns from the code's metrics and the others. What neither has is None."""
    columns = {column: getattr(code, column, None) for column in COLUMNS[level]}
    return cast(MetricsRow, {**columns, "path": valid_text(path), **others})


def _product_blobs(study: Study) -> dict[str, str]:
    folder, tree = study.repository.folder, study.repository.tree(study.revision)
    inside = {path: blob for path, blob in tree.items() if path.startswith(folder)}
    contents = read_contents(ContentReader(study.repository, study.cache), inside)
    attributes = study.repository.attribute_files(study.revision)
    roles = Roles(attributes, study.settings.include, study.settings.exclude, contents=contents)
    if blobs := {path: blob for path, blob in inside.items() if roles.of(path) is Role.PRODUCT}:
        return blobs
    raise BugrankError(
        f"found no product source to measure{f' under {folder}' if folder else ''}. Tests, docs, examples, vendored "
        "and generated files are left out: name others with --include GLOB."
    )


def _unmeasured(measured: Mapping[str, FileMetrics], sizes: Mapping[str, int], level: str) -> list[str]:
    instead = "only lines and indentation were measured" if level == "file" else f"no {level} was looked for"
    by_cause: dict[str, list[str]] = {}
    for path, size in sizes.items():
        if size > MAX_BLOB_BYTES:
            cause = f"over the size limit of {MAX_BLOB_BYTES // 2**20} MiB for reading: no code was measured"
        elif path not in measured:
            cause = "missing from this clone: no code was measured. Use a clone made without --filter"
        elif measured[path].parsed:
            continue
        elif size > MAX_PARSED_BYTES:
            cause = f"over the size limit of {MAX_PARSED_BYTES // 2**20} MiB for parsing: {instead}"
        elif measured[path].language:
            cause = f"not understood by the parser: {instead}"
        elif level != "file":
            cause = f"in a language with no parser: {instead}"
        else:
            continue
        by_cause.setdefault(cause, []).append(valid_text(path))
    return [
        f"{paths[0]} is {cause}."
        if len(paths) == 1
        else f"{count(len(paths), 'file')}, such as {paths[0]}, are {cause}."
        for cause, paths in by_cause.items()
    ]


def _history_metrics(history: History) -> dict[str, dict[str, int | None]]:
    """Count changes as the ranking does: through renames, and without merges, bots or very wide fixes."""
    import numpy as np

    from bugrank.extractors.pairs import first_of_each
    from bugrank.miners.history.file_timeline import file_timeline

    timeline = file_timeline(history)
    changes, versions, size = timeline.changes, timeline.versions, timeline.unit_count
    is_fix = changes.fix >= 0
    born = np.zeros(size, np.int64)
    born[versions.unit[::-1]] = versions.time[::-1]
    changed, fixed = born.copy(), born.copy()
    np.maximum.at(changed, changes.unit, changes.time)
    np.maximum.at(fixed, changes.unit[is_fix], changes.time[is_fix])
    authors = changes.unit[first_of_each(changes.unit, changes.author)]
    counts = [np.bincount(units, minlength=size) for units in (changes.unit, changes.unit[is_fix], authors)]
    table = np.column_stack([*counts, *((history.now - time) // DAY for time in (born, changed, fixed))]).tolist()
    columns = HistoryMetrics.__annotations__
    rows = {path: dict(zip(columns, table[file], strict=True)) for path, file in history.live_files.items()}
    return {path: row if row["fixes"] else row | {"days_since_fix": None} for path, row in rows.items()}
