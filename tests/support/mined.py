"""What bugrank makes of a repository, in plain values."""

import numpy as np

from bugrank.extractors.history import snapshots
from bugrank.study.study import open_study


def history_of(path, **options):
    """For columns alone: the repository is closed."""
    with open_study(path, options=options) as study:
        assert len(study.history.roles) and len(study.history.fix_of)
        return study.history


def counts(path, rev=None, **options):
    """(commits, fixes) of each ranked file, by path."""
    with open_study(path, rev=rev, options=options) as study:
        level = study.level()
        changes = level.timeline.changes
        today = next(snapshots(level.timeline, [level.timeline.now]))
        return {
            place.path: (int(np.sum(changes.unit == unit)), int(np.sum((changes.unit == unit) & (changes.fix >= 0))))
            for place, unit in zip(level.places(today.versions), today.units, strict=True)
        }


def fixes(path, **options):
    return {name: fixed for name, (_, fixed) in counts(path, **options).items()}
