import os
from pathlib import Path
from typing import Any

import click

from bugrank.cli import options
from bugrank.common.errors import BugrankError
from bugrank.common.settings import BASIC_FORMATS, POLICIES, REPORT_FORMATS

GATE_FAILED = 1


class _PolicyChoice(click.Choice[str]):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value == "files":
            raise BugrankError("the gate judges changes, and has no policy for files. Leave out --policy files.")
        return super().convert(value, param, ctx)


@click.command("gate", short_help="Fail on a risky change that nothing clears.")
@options.repo_argument
@click.option(
    "--policy",
    type=_PolicyChoice(POLICIES, case_sensitive=False),
    help="Block on risky changes, or only on facts.  [default: changes]",
)
@options.base_option
@click.option("--staged", is_flag=True, help="Judge what is staged.")
@click.option("--worktree", is_flag=True, help="Judge all uncommitted work, new files too.")
@click.option("--pushed", is_flag=True, help="In a pre-push hook of pre-commit, judge what is pushed.")
@options.from_option
@options.tags_option
@options.top_option("How many of the riskiest changes can block.  [default: 5]")
@click.option(
    "--percentile",
    type=click.FloatRange(1, 100),
    metavar="P",
    help="A change blocks if it is riskier than P% of this repository's.  [default: 90]",
)
@click.option("--advisory/--no-advisory", default=None, help="Report, but exit 0.")
@click.option(
    "--coverage", multiple=True, type=click.Path(path_type=Path), metavar="FILE", help="A coverage report. Repeatable."
)
@click.option(
    "--min-coverage", type=click.FloatRange(0, 1), metavar="SHARE", help="Of the changed lines.  [default: 0.8]"
)
@click.option("--replay", is_flag=True, help="Show what the gate would have done in the past.")
@click.option("--releases", type=click.IntRange(1), metavar="N", help="How many releases to replay.  [default: 30]")
@options.study_options
@options.output_options(REPORT_FORMATS)
def command(replay: bool, releases: int | None, **flags: Any) -> int:
    """Exit 1 if a change in REPO since the base is riskier than most, and nothing clears it.

    A branch is one change, and so is each landing since a release. Coverage clears a change, as does a sign-off from
    `bugrank accept`. --policy notes ignores the odds, and blocks a change that undoes an earlier fix. Under both
    policies, a maintenance branch fails if it lacks upstream's fix of a commit that it took.

    \b
    bugrank gate --replay
    bugrank gate
    bugrank gate --staged --policy notes
    bugrank gate --base origin/main --coverage coverage.xml
    """
    from bugrank.cli.output import publish
    from bugrank.cli.running import before_first_commit, run, studying
    from bugrank.commands.gate import gate_document, replay_document
    from bugrank.reports import gate, gate_replay

    if not replay:
        if releases:
            raise click.UsageError("--releases belongs to --replay. Add that, or leave it out.")
        if flags["pushed"] and flags["rev"] is None:
            # pre-commit names only the branch where all of its history is new to the remote.
            flags["rev"] = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or None
        # A first commit can undo no fix.
        with before_first_commit(passes=flags["staged"] and flags["policy"] == "notes" and not flags["format"]):
            document = run("gate", flags, gate_document, gate.REPORT)
            return 0 if document["passed"] or document["advisory"] else GATE_FAILED
        return 0
    if given := [name for name in ("staged", "worktree", "pushed") if flags[name]]:
        raise click.UsageError(f"--replay judges the past. Leave out --{given[0]}.")
    if flags["base"] is not None or flags["coverage"] or flags["min_coverage"] is not None:
        raise click.UsageError("--replay finds each release's base, and has no coverage for it. Leave those out.")
    if flags["upstream"] is not None:
        raise click.UsageError("--replay does not look for missing fixes. Leave out --from.")
    if (format := flags["format"]) not in (None, *BASIC_FORMATS):
        raise click.UsageError(f"--replay has no {format} format. Choose table, json or csv.")
    rules = {name: flags[name] for name in ("policy", "tags", "top", "percentile")}
    with studying("gate", flags["repo"], flags) as study:
        past = replay_document(study, releases=releases, **rules)
    publish(gate_replay.REPORT, past, format, flags["output"], flags["quiet"])
    return 0
