"""Why some lines are there: who wrote them, the fixes that shaped them, and those fixes' tests. It has no odds."""

from __future__ import annotations

from functools import partial
from itertools import groupby

from bugrank.changes.current_lines import current_lines
from bugrank.changes.fix_tests import Suite, tests_of_fixes
from bugrank.common.wording import valid_text
from bugrank.documents.causes import ChainStep
from bugrank.documents.explain import LinesDocument, LinesRow, ShapingFix
from bugrank.miners.history.file_past import dated_commit, describe_commits
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role
from bugrank.miners.history.runners import Runners
from bugrank.miners.lines.chains import Chains
from bugrank.miners.lines.ledger import NONE
from bugrank.miners.lines.shaping import shaped_by
from bugrank.miners.lines.texts import source_lines
from bugrank.study.current_files import read_current
from bugrank.study.envelope import all_warnings, head
from bugrank.study.study import Study
from bugrank.study.typed_lines import AskedLines


def lines_document(study: Study, asked: AskedLines) -> LinesDocument:
    history, source = study.history, source_lines(asked.path, asked.content)
    with current_lines(study, asked) as (authorship, lines):
        study.progress("Following the lines back")
        shaped = shaped_by(authorship, lines, source.texts[asked.line - 1 : asked.end_line], source.dialect)
    commits = {commit for each in shaped for commit in each.commits if commit < len(history.log)}
    fix_of = {commit: fix for commit in commits if (fix := int(study.fixes.fix_of[commit])) >= 0}
    is_product = history.role_rules.of(asked.path) is Role.PRODUCT
    chains = (
        _chains(Chains(authorship.seen_from(history), study.fixes), {*commits, *fix_of.values()}) if is_product else []
    )
    fixes, commands = _described(study, sorted(set(fix_of.values()), reverse=True))
    pasts = [
        (each.writer, sorted({fix_of[at] for at in each.commits & fix_of.keys()}, reverse=True)) for each in shaped
    ]
    rows, line = [], asked.line
    for (writer, own), run in groupby(pasts):
        end_line = line + len(list(run)) - 1
        rows.append(_row(history, line, end_line, writer, [fixes[fix] for fix in own]))
        line = end_line + 1
    return {
        **head(study),
        "about": "lines",
        "path": valid_text(asked.path),
        "line": asked.line,
        "end_line": asked.end_line,
        "name": asked.name,
        "lines": rows,
        "first_written": dated_commit(history, min(commits)) if commits else None,
        "fixes": list(fixes.values()),
        "chains": chains,
        "test_commands": commands,
        "warnings": all_warnings(study),
    }


def _chains(chains: Chains, commits: set[int]) -> list[list[ChainStep]]:
    """List the chains that these commits are in, the one that ended last first."""
    found = {chain[-1].commit: chain for commit in commits if (chain := chains.through(commit))}
    return [chains.rows(found[last]) for last in sorted(found, reverse=True)]


def _described(study: Study, fixes: list[int]) -> tuple[dict[int, ShapingFix], list[str]]:
    """Describe fixes with their tests, and give the commands that run those."""
    suite, written = Suite(study.history, partial(read_current, study)), tests_of_fixes(study.history, fixes)
    rows = {
        fix: ShapingFix(**commit, tests=[suite.row(test) for test in written[fix]])
        for fix, commit in zip(fixes, describe_commits(study.history, fixes), strict=True)
    }
    paths = [found[0] for fix in fixes for test in written[fix] if (found := suite.find(test))]
    return rows, Runners(study.repository, study.revision).commands(paths)


def _row(history: History, line: int, end_line: int, writer: int, fixes: list[ShapingFix]) -> LinesRow:
    is_uncommitted = writer >= len(history.log)
    commit = None if is_uncommitted or writer == NONE else dated_commit(history, writer)
    return {
        "line": line,
        "end_line": end_line,
        "sha": commit["sha"] if commit else None,
        "subject": commit["subject"] if commit else None,
        "landed": commit["landed"] if commit else None,
        "uncommitted": is_uncommitted,
        "fixes": fixes,
    }
