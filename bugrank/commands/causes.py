"""`bugrank causes`: the commit behind each bug. It names commits, never people."""

from collections import Counter
from typing import NamedTuple, cast

import numpy as np

from bugrank.changes.chain_rows import longest_chains
from bugrank.common.errors import BugrankError
from bugrank.common.settings import DEFAULT_TOP
from bugrank.common.wording import count
from bugrank.documents import plain_number
from bugrank.documents.causes import Cause, CausesDocument, FixRow, FunctionChain, LifeSummary, TracedCause
from bugrank.documents.rows import LazyRows
from bugrank.extractors.days import DAY
from bugrank.miners.history.file_past import dated_commit
from bugrank.miners.history.history import History
from bugrank.miners.lines.cause_rows import LikeliestCauses, LinesOfFixes, notes_on, unread_warnings
from bugrank.miners.lines.causes import Causes, Fixes, Origin
from bugrank.miners.releases.branches import lasting_branches
from bugrank.miners.releases.shipping import Shipped, Shipping
from bugrank.study.envelope import all_warnings, head
from bugrank.study.periods import period_since
from bugrank.study.study import Study


class _Tracing(NamedTuple):
    """What a method found for some fixes, by fix."""

    traced: LikeliestCauses | dict[int, list[tuple[int, TracedCause]]]
    lines: LinesOfFixes | None
    notes: dict[int, str]
    warnings: list[str]


def causes_document(
    study: Study,
    fix: str | None = None,
    top: int | None = None,
    all_rows: bool = False,
    method: str | None = None,
    since: str | None = None,
    lazily: bool = False,
) -> CausesDocument:
    """Trace the newest fixes, of all or of those `since` a date or a revision, or else the one commit `fix`.

    `lazily` leaves each row to be made as it is written out.
    """
    option = study.config.get
    if (fix is not None) + (top is not None) + all_rows > 1:
        raise BugrankError("--fix, --top and --all contradict each other. Give one of them.")
    if fix is not None and since is not None:
        raise BugrankError("--fix names one commit, and --since a period. Give one of them.")
    top = study.config.limit("causes.top", top, all_rows, DEFAULT_TOP)
    method = option("causes.method", method, "lines")
    asked = () if fix is None else (_commit_named(study, fix),)
    history = study.history
    fixes = Fixes(history, asked) if asked else study.fixes
    period = None if since is None else period_since(study, since)
    of_product = np.intersect1d(fixes.of_product, period.commits) if period else fixes.of_product
    summed = list(asked) or of_product.tolist()
    shown = summed[::-1][:top]
    # A branch's newest commit speaks for today, whereas an older one must know nothing later.
    is_today = study.on_work_tree or any(each.commit == study.revision for each in lasting_branches(study.repository))
    assert history.role_rules  # both threads need it
    with study.repository.objects.meanwhile(
        lambda: Shipping(history, option("gate.tags", default=()), is_today)
    ) as releases:
        if method == "pydriller":  # far too slow for the fixes that are not shown
            summed, tracing = shown, _by_pydriller(study, shown)
        else:
            tracing = _by_lines(Causes(study.authorship, fixes), summed)
        shipping = releases.result()
    origins = {each: _origin(fixes, each, tracing.traced[each]) for each in summed}
    shipped = {
        each: shipping.of_bug(origin.commit, each) if (origin := origins[each]) else Shipped([], []) for each in shown
    }

    def row_of(each: int) -> FixRow:
        return FixRow(
            **dated_commit(history, each),
            named=[history.sha(named.cause) for named in fixes.named.get(each, [])],
            traced=[row for _, row in tracing.traced[each]],
            cause=_cause(history, each, origins[each], shipped[each]),
            lines=tracing.lines[each] if tracing.lines else [],
            note=tracing.notes.get(each),
            affected=shipped[each].affected,
            fixed_in=shipped[each].fixed_in,
        )

    rows = LazyRows(shown, row_of)
    commit = f"commit since {period.name.removesuffix('T00:00:00Z')}" if period else "commit"
    none_found = [] if summed else [f"no {commit} looks like a fix of product source. `bugrank commits` says why."]
    chains = longest_chains(study, period.commits if period else None) if method == "lines" and not asked else []
    return {
        **head(study),
        "method": method,
        "since": period.name if period else None,
        "horizon_days": study.settings.horizon,
        "fixes": cast(list[FixRow], rows) if lazily else list(rows),
        "summary": _summary(origins, fixes, tracing, chains),
        "warnings": all_warnings(study, [*tracing.warnings, *none_found]),
    }


def _commit_named(study: Study, name: str) -> int:
    sha = study.repository.resolve(name)
    found = study.history.rows_of([sha])
    if not found:
        raise BugrankError(f"{name} is not in the history of {study.revision[:10]}. Add --rev {sha[:10]}.")
    return found[sha]


def _by_lines(causes: Causes, fixes: list[int]) -> _Tracing:
    notes, lines = notes_on(causes, fixes), LinesOfFixes(causes.authorship, causes.fixes.fix_of)
    return _Tracing(LikeliestCauses(causes), lines, notes, unread_warnings(notes))


def _by_pydriller(study: Study, fixes: list[int]) -> _Tracing:
    """SZZ gives a set. Those that it finds in most files come first, then the newest, and they share the confidence."""
    from bugrank.miners.lines.pydriller_szz import textbook_szz

    history, traced = study.history, dict[int, list[tuple[int, TracedCause]]]()
    tracing = _Tracing(traced, None, {}, [])
    commit_of = {sha.decode(): commit for commit, sha in enumerate(history.log.commits.sha.tolist())}
    with textbook_szz(study.repository, study.revision) as szz:
        for done, fix in enumerate(fixes):
            study.progress(f"Blaming with PyDriller: {done:,} of {len(fixes):,} fixes")
            by_path = szz(history.sha(fix))
            if not by_path:
                tracing.notes[fix] = "PyDriller could not read it" if by_path is None else "PyDriller blames no line"
            files = Counter(commit_of[sha] for shas in (by_path or {}).values() for sha in shas if sha in commit_of)
            traced[fix] = [
                (commit, _blamed(history.sha(commit), number, files.total()))
                for commit, number in sorted(files.items(), key=lambda entry: entry[::-1], reverse=True)
            ]
    tracing.warnings.append("PyDriller gives no confidence: each commit's is only its share of those that it blames.")
    return tracing


def _blamed(sha: str, files: int, total: int) -> TracedCause:
    why = f"it last wrote lines that the fix removed, in {count(files, 'file')}"
    return {"sha": sha, "confidence": round(files / total, 3), "lines": None, "why": why}


def _origin(fixes: Fixes, fix: int, traced: list[tuple[int, TracedCause]]) -> Origin | None:
    if fix in fixes.named:
        return Origin(*fixes.named[fix][0], confidence=1.0)
    return Origin(traced[0][0], "traced", traced[0][1]["confidence"]) if traced else None


def _cause(history: History, fix: int, origin: Origin | None, shipped: Shipped) -> Cause | None:
    if origin is None:
        return None
    return {
        **dated_commit(history, origin.commit),
        "source": origin.source,
        "confidence": origin.confidence,
        "lived_days": _days_lived(history, origin.commit, fix),
        "release": next(iter(shipped.affected), None),
    }


def _days_lived(history: History, cause: int, fix: int) -> int:
    return max(int(history.worked[fix] - history.worked[cause]), 0) // DAY


def _summary(
    causes: dict[int, Origin | None], fixes: Fixes, tracing: _Tracing, chains: list[FunctionChain]
) -> LifeSummary:
    horizon = fixes.history.settings.horizon
    lives = np.array([_days_lived(fixes.history, origin.commit, fix) for fix, origin in causes.items() if origin])
    naming = [fix for fix in causes if fix in fixes.named]
    # A revert shows its cause so plainly that it would flatter the tracing.
    checked = [fix for fix in naming if fixes.named[fix][0].how != "revert"]
    agreed = sum(
        any(named.cause == first for named in fixes.named[fix])
        for fix in checked
        for first, _ in tracing.traced[fix][:1]
    )
    return {
        "fixes": len(causes),
        "with_cause": len(lives),
        "named": len(naming),
        "median_life_days": plain_number(float(np.median(lives))) if len(lives) else None,
        "found_within_horizon": plain_number((lives <= horizon).mean()) if len(lives) else None,
        "checked": len(checked),
        "agreed": agreed,
        "chains": chains,
    }
