"""Figure 5: files whose last change was a fix, that still scored high, and whether they were fixed again."""

from pathlib import Path
from typing import Any

import pandas as pd

import bugrank
from benchmarks.papers.report import Run, markdown
from bugrank.commands.commits import commits_document
from bugrank.study.study import open_study

CUTOFFS = 4


def _next_fix(commits: list[dict[str, Any]], path: str, after: str) -> str:
    fixes = [commit for commit in commits if commit["fix"] and commit["landed"] > after and path in commit["files"]]
    if not fixes:
        return "none under this name"
    return f"{fixes[-1]['landed'][:10]}, {fixes[-1]['sha'][:10]}"


def _title(repository: Path) -> str:
    return repository.parent.name.replace("+", "/") if repository.name in ("repo", ".git") else repository.stem


def run(options: Run) -> str:
    if not options.repositories:
        return "Skipped: name git repositories after the data folder.\n"
    rates, examples = [], []
    for repository in options.repositories:
        backtest = bugrank.backtest(repository, cutoffs=CUTOFFS)
        scans = []
        for cutoff in backtest.cutoffs:
            files = bugrank.scan(repository, rev=cutoff["revision"]).files
            scans.append(files.assign(hit=files["path"].isin(cutoff["buggy"]), as_of=cutoff["as_of"]))
        files = pd.concat(scans)
        fixed = files["state"] == "fixed"
        groups = {
            "Fixed, scored high": files["suspect"],
            "Fixed, scored low": fixed & ~files["suspect"],
            "All fixed files": fixed,
            "All files": slice(None),
        }
        hits = {name: files["hit"][rows] for name, rows in groups.items()}
        rates.append(
            {"Repository": _title(repository), "Commit": backtest.revision[:10]}
            | {name: f"{found.mean():.0%} of {len(found)}" if len(found) else "none" for name, found in hits.items()}
        )
        with open_study(repository, "commits", rev=None, cache=True, options={}) as study:
            commits = commits_document(study)["commits"]
        # The top suspect of the newest cut-off, whatever became of it.
        examples += [
            {"Repository": _title(repository), "File": f"`{top.path}`", "Scanned": top.as_of[:10]}
            | {"Chance": f"{top.probability:.0%}", "Next fix": _next_fix(commits, top.path, top.as_of)}
            for top in scans[-1][scans[-1]["suspect"]].head(1).itertuples()
        ]
    return f"{markdown(rates)}\n{markdown(examples)}"
