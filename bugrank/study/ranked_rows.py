"""A ranking's rows, with their reasons, as the documents of several commands hold them."""

from collections.abc import Iterable

from bugrank.common.errors import BugrankError
from bugrank.common.settings import LIKELY
from bugrank.common.wording import valid_text
from bugrank.documents.scan import ROWS_WITH_FUNCTION, InsideFile, OpenBug, ScanRow, State, UnitPlace
from bugrank.miners.units.outlining import EarlyChild
from bugrank.ranking.functions import worth_a_look
from bugrank.ranking.ranker import Ranking
from bugrank.ranking.reasons import Reasons
from bugrank.study.study import Study

_BUGS_SHOWN = 5


def ranked_order(ranking: Ranking, by: str) -> list[int]:
    folder = ranking.level.history.repository.folder
    if order := ranking.order(by, folder):
        return order
    remedy = (
        "Tests, docs, examples, vendored and generated files are left out: name others with --include GLOB."
        if ranking.level.name == "file"
        else "Use --level file, which needs no parser."
    )
    where = f" under {folder}" if folder else ""
    raise BugrankError(f"found no {ranking.level.name} of product source to rank{where}. {remedy}")


def describe_rows(study: Study, ranking: Ranking, order: list[int], early: EarlyChild | None = None) -> list[ScanRow]:
    reasons = Reasons(ranking)
    bugs = open_bugs_by_path(study, (place.path for place in ranking.places))
    functions = {}
    if ranking.level.name == "file":
        paths = [ranking.places[unit].path for unit in order[:ROWS_WITH_FUNCTION]]
        functions = worth_a_look(ranking.level.history, paths, study.cache, early)

    def describe(rank: int, unit: int) -> ScanRow:
        place = ranking.places[unit]
        where: UnitPlace = {}
        inside: InsideFile = {}
        if place.name is None:
            inside = {"riskiest_function": functions.get(place.path)}
        else:
            where = {"name": place.name, "line": place.line, "end_line": place.end_line}
        state, suspect = state_of(ranking, unit, reported=place.path in bugs)
        return {
            "rank": rank,
            "path": valid_text(place.path),
            **where,
            "probability": ranking.chance(unit),
            "lines": place.lines,
            "state": state,
            "suspect": suspect,
            "reasons": reasons.of(unit),
            "open_bugs": bugs.get(place.path, [])[:_BUGS_SHOWN],
            **inside,
        }

    return [describe(rank, unit) for rank, unit in enumerate(order, 1)]


def state_of(ranking: Ranking, unit: int, reported: bool) -> tuple[State, bool]:
    """Give a unit's state, and whether it is suspect: just fixed, and likely to need another fix."""
    if reported:
        return "reported", False
    if ranking.today.just_fixed[unit]:
        return "fixed", ranking.chance(unit) >= LIKELY
    return "unlabeled", False


def open_bugs_by_path(study: Study, paths: Iterable[str]) -> dict[str, list[OpenBug]]:
    """Find the open bugs that name each path. Give every ranked path, so that a bare name can be told apart."""
    if study.issues is None:
        return {}
    from bugrank.miners.trackers import BugRules, open_bugs

    named = open_bugs(study.issues, sorted(set(paths)), study.history.now, BugRules(**study.settings.bug_rules))
    return {path: [OpenBug(key=bug.key, title=bug.title, url=bug.url) for bug in bugs] for path, bugs in named.items()}
