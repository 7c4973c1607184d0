"""Train the ranker's built-in weights, and write weights.tsv and function_weights.tsv in bugrank/ranking.

    python -m benchmarks.builtin_weights CLONES

CLONES holds clones named owner+name. Each is read only up to LAST_DAY, which lies before every cut-off of the
benchmark corpus, so no label that the weights have seen overlaps a horizon that they are judged on.
"""

from __future__ import annotations

import argparse
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.corpus import clone_of
from bugrank.common.weights import write_weights
from bugrank.extractors.days import DAY
from bugrank.extractors.history import METRICS
from bugrank.learn.logistic import fit_logistic
from bugrank.ranking.builtin import FUNCTION_TABLE, TABLE
from bugrank.ranking.labels import BUGGY
from bugrank.ranking.training import Samples, build_samples
from bugrank.study.study import open_study

LAST_DAY = datetime(2021, 6, 1, tzinfo=UTC)
# None of these is in the benchmark corpus.
REPOSITORIES = (
    "FasterXML/jackson-databind", "angular/components", "apache/groovy", "apache/kafka", "caddyserver/caddy",
    "celery/celery", "clap-rs/clap", "electron/electron", "eslint/eslint", "etcd-io/etcd", "haproxy/haproxy",
    "libuv/libuv", "numpy/numpy", "pallets/flask", "puma/puma", "scrapy/scrapy", "square/okhttp", "sveltejs/svelte",
)  # fmt: skip
FOR_FUNCTIONS = (
    "FasterXML/jackson-databind", "caddyserver/caddy", "celery/celery", "clap-rs/clap", "eslint/eslint", "libuv/libuv",
    "puma/puma", "scrapy/scrapy", "square/okhttp",
)  # fmt: skip
ALPHA = 0.003


def early_samples(clone: Path, level_name: str = "file") -> Samples:
    with open_study(clone) as study:
        level = study.level(level_name)
        row = level.history.row_at(int(LAST_DAY.timestamp()))
        assert row is not None
        return build_samples(level.until(row).timeline, 180 * DAY)[0]


def pooled_weights(sets: list[Samples]) -> np.ndarray:
    """Every repository weighs the same, and has an intercept of its own."""
    which = np.repeat(np.arange(len(sets)), [len(samples.label) for samples in sets])
    # Scaled up, so that the penalty barely reaches the intercepts.
    intercepts = 10 * np.eye(len(sets), dtype=np.float32)[which]
    features = np.hstack([np.vstack([samples.features for samples in sets]), intercepts])
    buggy = np.concatenate([samples.label == BUGGY for samples in sets])
    weight = np.concatenate([samples.weight / samples.weight.sum() for samples in sets])
    return fit_logistic(features, buggy, weight, ALPHA)[0][: -len(sets)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    clones = parser.parse_args().clones
    for level, names, table in (("file", REPOSITORIES, TABLE), ("function", FOR_FUNCTIONS, FUNCTION_TABLE)):
        weights = pooled_weights([early_samples(clone_of(clones, name), level) for name in names])
        origin = f"Written by benchmarks/builtin_weights.py, from {len(names)} repositories up to {LAST_DAY:%F}."
        write_weights(table, origin, dict(zip(METRICS, weights.tolist(), strict=True)))
        print(table.read_text())


if __name__ == "__main__":
    main()
