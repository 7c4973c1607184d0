"""`bugrank scan`: the ranked rows, and the check one horizon back.

Imports are deferred, so that an answer from the cache costs none of them.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from bugrank.common.allocator import give_back_memory
from bugrank.common.settings import DEFAULT_CUTOFFS, DEFAULT_TOP
from bugrank.documents import unit_list
from bugrank.documents.scan import Check, ScanDocument
from bugrank.study.envelope import all_warnings, head
from bugrank.study.study import Study

if TYPE_CHECKING:
    from bugrank.miners.units.outlining import EarlyChild
    from bugrank.ranking.ranker import Ranking

# In a longer history, the check goes first and its ranking is not kept, so that only one is in memory at a time.
_COMMITS_FOR_TWO_RANKINGS = 250_000


def scan_document(
    study: Study, top: int | None = None, all_rows: bool = False, level: str | None = None, by: str | None = None
) -> ScanDocument:
    option = study.config.get
    rows = study.config.limit("scan.top", top, all_rows, DEFAULT_TOP)
    question = (option("scan.level", level, "file"), option("scan.by", by, "risk"), rows)
    return study.remembered(["scan", *question], lambda: _scan(study, *question))


def overview_document(
    study: Study, top: int | None = None, all_rows: bool = False, level: str | None = None, by: str | None = None
) -> ScanDocument:
    """Give the scan, with all that its HTML report shows under "overview"."""
    document = scan_document(study, top, all_rows, level, by)
    level_name, order = document["level"], document["by"]
    question = (level_name, order, study.config.get("gate.tags", default=[]))

    def answer() -> ScanDocument:
        from bugrank.commands.backtest import backtest_document
        from bugrank.study.overview import overview

        backtest = partial(backtest_document, study, DEFAULT_TOP, DEFAULT_CUTOFFS, level=level_name, by=order)
        return {**document, "overview": overview(study, *question, backtest)}

    return study.remembered(["overview", *question, document, study.repository.tags()], answer)


def _scan(study: Study, level_name: str, by: str, top: int | None) -> ScanDocument:
    from bugrank.miners.units.outlining import EarlyChild

    if level_name != "file":
        return _ranked_and_checked(study, level_name, by, top, None)
    with closing(EarlyChild(study.repository, study.revision, study.cache)) as early:
        return _ranked_and_checked(study, level_name, by, top, early)


def _ranked_and_checked(
    study: Study, level_name: str, by: str, top: int | None, early: EarlyChild | None
) -> ScanDocument:
    from bugrank.commands.files import reading_of
    from bugrank.evaluation.replay import last_horizon_check
    from bugrank.ranking.functions import busiest_files
    from bugrank.ranking.ranker import rank
    from bugrank.study.ranked_rows import describe_rows, ranked_order

    level = study.level(level_name)

    def checked(ranking_at: Callable[[int], Ranking]) -> Check | None:
        study.progress("Checking the ranking against the last horizon")
        return last_horizon_check(level, by, top or DEFAULT_TOP, ranking_at)

    is_huge = len(level.history.log) > _COMMITS_FOR_TWO_RANKINGS
    if is_huge:
        check = checked(lambda commit: rank(level.until(commit, as_check=True)))
        give_back_memory()
    if early:
        early.expect(lambda: busiest_files(level.history, min(top or DEFAULT_TOP, DEFAULT_TOP) * 3 // 4))
    study.progress("Ranking")
    ranking = study.ranking(level_name)
    order = ranked_order(ranking, by)
    # The rows mostly wait for git and the parser, and the check for numpy.
    with study.repository.objects.meanwhile(lambda: describe_rows(study, ranking, order[:top], early)) as rows:
        if not is_huge:
            check = checked(partial(study.ranking, level_name))
    return {
        **head(study),
        "horizon_days": study.settings.horizon,
        "level": level_name,
        "by": by,
        "ranked": len(order),
        "reading": reading_of(level.history),
        "model": ranking.model_summary(),
        **unit_list(level_name, rows.result()),
        "check": check,
        "warnings": all_warnings(study, ranking.warnings(), level),
    }
