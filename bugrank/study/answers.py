"""Whole documents in the cache, so that a repeated question mines nothing."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import TypeVar

from bugrank.study.study import Study

Answer = TypeVar("Answer")


def remembered(study: Study, question: Sequence[object], answer: Callable[[], Answer]) -> Answer:
    """Give a document from the cache if nothing that it depends on has changed, and else work it out."""
    repository, issues = study.repository, study.issues
    key = [
        [repository.git_dir, repository.folder, sorted(repository.shallow), repository.packs(), study.revision],
        [dataclasses.asdict(study.settings), None if issues is None else [issues.digest, issues.warnings]],
        [study.warnings, study.config_warnings(), question],
    ]
    if (document := study.cache.read_json("results", key)) is not None:
        return document
    document = answer()
    # Blobs can also arrive loose, which the key would not show.
    if not study.history.incomplete_sources:
        study.cache.write_json("results", key, document)
    return document
