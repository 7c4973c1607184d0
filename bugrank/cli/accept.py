from typing import Any

import click

from bugrank.cli import options


@click.command("accept", short_help="Sign off a change, or decline a fix, to clear the gate.")
@click.option("--change", is_flag=True, help="Sign off the commits since the base.")
@click.option("--fix", metavar="REV", help="Record that this branch does without an upstream fix.")
@click.option("--reason", required=True, metavar="TEXT", help="Why that is safe.")
@options.repo_option
@click.option("--rev", metavar="REV", help="The last commit to sign off.  [default: HEAD]")
@options.base_option
@options.only_option
@options.role_options
@click.option("--quiet", "-q", is_flag=True, help="No notes. Warnings stay.")
def command(
    change: bool, fix: str | None, reason: str, repo: str | None, base: str | None, only: str | None, **flags: Any
) -> None:
    """Record in .bugrank-accepted that a change may ship as it is, or that a fix is not wanted. Commit that file.

    A sign-off holds through a rebase, a squash or a merge, and lapses when the code changes again. The gate prints the
    command for each change that blocks. On the main line, --rev alone means that one commit or merge.

    \b
    bugrank accept --change --reason "Read with Bob; behind a flag"
    bugrank accept --change --base v2.0 --only 3f2a9c1 --reason "Read it twice"
    bugrank accept --fix 8c41d07 --reason "1.2 never calls that with an empty list"
    """
    from bugrank.cli.output import deliver
    from bugrank.cli.running import studying
    from bugrank.commands.accept import accept_change, decline_fix
    from bugrank.common.errors import BugrankError
    from bugrank.common.wording import one_line
    from bugrank.gating.signoffs import FILE
    from bugrank.miners.git.remote import is_url

    if change == (fix is not None):
        raise click.UsageError("give either --change, to sign off a change, or --fix REV, to do without a fix.")
    if fix is not None and (base or only):
        raise click.UsageError("--fix names its commit, and has no use for --base or --only. Leave those out.")
    if repo and is_url(repo):
        raise BugrankError("a sign-off is written into a work tree, and a URL has none. Clone the repository first.")
    with studying("accept", repo or ".", flags) as study:
        what, warnings = accept_change(study, reason, base, only) if fix is None else decline_fix(study, reason, fix)
    note = f"Signed off {one_line(what)}.\nCommit {FILE}, and the gate will count it.\n"
    deliver("" if flags["quiet"] else note, warnings, None)
