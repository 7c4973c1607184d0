"""`bugrank dataset`: the labelled versions that a scan trains on."""

from typing import cast

import numpy as np

from bugrank.common.wording import iso_time, valid_text
from bugrank.documents.dataset import DatasetDocument, SampleRow
from bugrank.extractors.days import DAY
from bugrank.extractors.history import METRICS
from bugrank.ranking import labels
from bugrank.ranking.levels import Level
from bugrank.ranking.training import build_samples
from bugrank.study.envelope import all_warnings, head
from bugrank.study.study import Study

COLUMNS = (*SampleRow.__annotations__, *METRICS)


def dataset_document(study: Study) -> DatasetDocument:
    rows = dataset_rows(study.level())
    too_short = [] if rows else ["no date's horizon has passed yet, so there are no samples. Pass a shorter --horizon."]
    return {
        **head(study),
        "horizon_days": study.settings.horizon,
        "columns": list(COLUMNS),
        "samples": rows,
        "warnings": all_warnings(study, too_short),
    }


def dataset_rows(level: Level) -> list[SampleRow]:
    history = level.history
    samples, _ = build_samples(level.timeline, history.settings.horizon * DAY, keep_metrics=True)
    version = np.select([samples.reported, samples.label == labels.BUGGY, samples.label == labels.FIXED], [*"bac"], "")
    columns = zip(
        map(iso_time, samples.date.tolist()),
        (history.log.paths[path] for path in level.timeline.versions.path[samples.version].tolist()),
        map(labels.NAMES.__getitem__, samples.label.tolist()),
        version.tolist(),
        samples.weight.round(4).tolist(),
        samples.metrics.astype(float).round(4).tolist(),
        strict=True,
    )
    rows = [
        {"date": date, "path": valid_text(path), "label": label, "version": letter or None, "weight": weight}
        | {name: None if value != value else value for name, value in zip(METRICS, metrics, strict=True)}
        for date, path, label, letter, weight, metrics in columns
        if path.startswith(history.repository.folder)
    ]
    return cast(list[SampleRow], rows)
