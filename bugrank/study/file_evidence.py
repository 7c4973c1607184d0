"""The evidence on one file, for `bugrank explain PATH`."""

import re
import shlex
from collections.abc import Iterator

from bugrank.common.wording import valid_text
from bugrank.documents.explain import ExplainDocument, NotRanked, PastFix, Standing, TracedFix
from bugrank.miners.history.companions import Companions
from bugrank.miners.history.experts import Experts
from bugrank.miners.history.file_past import describe_commits, fixes_of
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role, RoleFinding
from bugrank.miners.lines.cause_rows import origins_in_file
from bugrank.ranking.functions import riskiest_functions
from bugrank.ranking.levels import Level
from bugrank.ranking.ranker import rank
from bugrank.ranking.reasons import Reasons
from bugrank.study.envelope import all_warnings, head
from bugrank.study.ranked_rows import open_bugs_by_path, state_of
from bugrank.study.study import Study

FUNCTIONS_SHOWN, EXPERTS_SHOWN = 5, 3
_UNRANKED: Standing = {
    "rank": None,
    "ranked": None,
    "probability": None,
    "mean_probability": None,
    "lines": None,
    "state": None,
    "model": None,
    "suspect": False,
    "reasons": [],
    "factors": [],
}


def file_document(study: Study, path: str) -> ExplainDocument:
    history = study.history
    file, finding = history.live_files[path], history.role_rules.finding(path)
    is_ranked = finding.role is Role.PRODUCT
    fixes = fixes_of(history, file)
    study.progress("Ranking")
    bugs = open_bugs_by_path(study, _with_ranked_paths(history, path)).get(path, [])
    level = study.level() if is_ranked else None
    standing, warnings = _standing(level, file, bool(bugs)) if level else (_UNRANKED, [])
    functions = riskiest_functions(history, [path], FUNCTIONS_SHOWN)[path]
    companions = Companions(history)
    partners, tests = companions.changes_with(path), companions.tests_for(path)
    origins: list[TracedFix] = []
    untraced: list[str] = []
    if fixes and is_ranked:
        origins, untraced = origins_in_file(study.causes, file, [fix.row for fix in fixes if fix.counted])
    counted = _counted_by_ranking(level, file) if level else {fix.row for fix in fixes if fix.counted}
    described = describe_commits(history, [fix.row for fix in fixes])
    return {
        **head(study),
        "about": "file",
        "horizon_days": study.settings.horizon,
        "path": valid_text(path),
        "not_ranked": None if is_ranked else _why_not_ranked(path, finding),
        **standing,
        "open_bugs": bugs,
        "fixes": [PastFix(**commit, counted=fix.row in counted) for commit, fix in zip(described, fixes, strict=True)],
        "functions": functions,
        "changes_with": [{"path": valid_text(p.path), "together": p.together, "commits": p.commits} for p in partners],
        "tests": [{"path": valid_text(test.path), "why": test.why} for test in tests],
        "test_commands": companions.suite.runners.commands(test.path for test in tests),
        "experts": Experts(history).of([file], EXPERTS_SHOWN),
        "origins": origins,
        "warnings": all_warnings(study, [*warnings, *untraced]),
    }


def _standing(level: Level, file: int, reported: bool) -> tuple[Standing, list[str]]:
    """Find the file's place among all the repository's files, wherever the command was started."""
    ranking = rank(level)
    unit = ranking.today.units.tolist().index(file)
    reasons = Reasons(ranking)
    state, suspect = state_of(ranking, unit, reported)
    standing: Standing = {
        "rank": ranking.order().index(unit) + 1,
        "ranked": len(ranking.today.units),
        "probability": ranking.chance(unit),
        "mean_probability": round(float(ranking.probability.mean()), 4),
        "lines": ranking.places[unit].lines,
        "state": state,
        "suspect": suspect,
        "model": ranking.model_summary(),
        "reasons": reasons.of(unit),
        "factors": reasons.factors(unit),
    }
    return standing, ranking.warnings()


def _counted_by_ranking(level: Level, file: int) -> set[int]:
    """Find the fixes that mark the file. Those from before it was product source do not."""
    changes = level.timeline.changes
    return set(changes.fix[(changes.unit == file) & (changes.fix >= 0)].tolist())


def _with_ranked_paths(history: History, path: str) -> Iterator[str]:
    tree = history.repository.tree(history.revision)
    return (other for other in tree if other == path or history.role_rules.of(other) is Role.PRODUCT)


def _why_not_ranked(path: str, finding: RoleFinding) -> NotRanked:
    if finding.role is Role.EXCLUDED:
        return {
            "role": "excluded",
            "why": finding.reason,
            "remedy": "Narrow that pattern to rank it: it wins over --include.",
            "option": None,
        }
    # A byte that cannot be typed is left to a wildcard.
    glob = re.sub("[\0-\x1f\udc80-\udcff]", "?", re.sub(r"[][*?\\]|^[!#]| $", r"\\\g<0>", path))
    return {
        "role": finding.role.name.lower(),
        "why": finding.reason,
        "remedy": "To rank it, add it to `include` in .bugrank.toml, or pass:",
        "option": f"--include {shlex.quote(glob if '/' in glob else f'/{glob}')}",
    }
