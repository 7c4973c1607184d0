"""Figure 4: buggy rows among the top k unlabeled ones, from 50 buggy and 50 clean labels."""

import numpy as np
import pandas as pd

from benchmarks.papers import graphs
from benchmarks.papers.report import Run, curves, markdown, spread
from bugrank.commands.table import fit_model, prepare
from bugrank.learn.logistic import fit_logistic

TABLES = {
    "OrientDB, file": "orientdb-2013.12.10-File",
    "OrientDB, class": "orientdb-2013.12.10-Class",
    "Elasticsearch, file": "elasticsearch-2014.02.03-File",
    "Elasticsearch, class": "elasticsearch-2014.02.03-Class",
}
BUGS = "Number of bugs"
LABELS, TOP = 50, 100
HITS = "|S@k ∩ B|"
PLOTTED = ("LIISP", "Logistic", "LSSC", "SIIS")


def run(options: Run) -> str:
    records = []
    for title, name in TABLES.items():
        table = pd.read_csv(options.data / "ghbugs" / f"{name}.csv.gz")
        buggy = table[BUGS].to_numpy() > 0
        metrics = table.select_dtypes("number").drop(
            columns=[BUGS, "Line", "Column", "EndLine", "EndColumn"], errors="ignore"
        )
        X = prepare(metrics.to_numpy(dtype=float))
        # Many rows are nearly alike, and with fewer neighbours they form islands.
        graph = graphs.Graph.of(X, neighbours=20)
        for seed in options.seeds(10):
            random, y = np.random.default_rng(seed), np.full(len(X), -1)
            for label in (0, 1):
                y[random.choice(np.flatnonzero(buggy == label), LABELS, replace=False)] = label
            labelled, signs = y >= 0, np.where(y >= 0, 2.0 * y - 1, 0)
            scores = {
                "LIISP": X @ fit_model(X, y)[0][:-1],
                # On 100 rows, 0.01 is scikit-learn's default penalty.
                "Logistic": X @ fit_logistic(X[labelled], y[labelled], alpha=0.01)[0],
                "Logistic, penalty 0.3": X @ fit_logistic(X[labelled], y[labelled], alpha=0.3)[0],
                "LSSC": graphs.lssc(graph, signs),
                "SIIS": graphs.siis(graph, signs),
                "Chance": random.random(len(X)),
            }
            for method, values in scores.items():
                # Among equal scores the clean rows come first.
                hits = np.cumsum(buggy[~labelled][np.lexsort((buggy[~labelled], -values[~labelled]))])
                records += [{"table": title, "method": method, "k": k, HITS: hits[k - 1]} for k in range(5, TOP + 1, 5)]
    results = options.keep("figure4", records)
    plotted = results[results["method"].isin(PLOTTED)]
    options.save("figure4", curves({title: plotted[plotted["table"] == title] for title in TABLES}, "k", HITS))
    return markdown(
        [
            {"Table": title} | {method: spread(hits) for method, hits in rows.groupby("method", sort=False)[HITS]}
            for title, rows in results[results["k"] == TOP].groupby("table", sort=False)
        ]
    )
