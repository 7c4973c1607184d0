from typing import Any

import click

from bugrank.cli import BAD_INPUT, options


@click.command("accept", short_help="Sign off a change, or decline a fix, to clear the gate.")
@click.argument("paths", nargs=-1, metavar="")
@click.option("--change", is_flag=True, help="Sign off the commits since the base.")
@click.option("--fix", metavar="REV", help="Record that this branch does without an upstream fix.")
@click.option("--reason", required=True, metavar="TEXT", help="Why that is safe.")
@options.repo_option
@click.option("--rev", metavar="REV", help="The last commit to sign off.  [default: HEAD]")
@options.base_option
@options.only_option
@click.option("--staged", is_flag=True, help="Sign off what is staged, for `gate --staged`.")
@click.option("--worktree", is_flag=True, help="Sign off all uncommitted work, for `gate --worktree`.")
@options.role_options
@click.option("--quiet", "-q", is_flag=True, help="No notes. Warnings stay.")
def command(paths: tuple[str, ...], change: bool, fix: str | None, reason: str, repo: str | None, **flags: Any) -> int:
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
    from bugrank.commands.accept import SeveralChanges, accept_change, decline_fix
    from bugrank.common.errors import BugrankError
    from bugrank.common.wording import one_line
    from bugrank.gating.signoffs import FILE
    from bugrank.miners.git.remote import is_url

    which = {name: flags[name] for name in ("base", "only", "staged", "worktree")}
    if paths:
        raise BugrankError(
            f"a sign-off is for a change, and not for a file such as {paths[0]}. Give --change in its place. "
            "`bugrank gate` prints the command for each change that blocks."
        )
    if change == (fix is not None):
        raise click.UsageError("give either --change, to sign off a change, or --fix REV, to do without a fix.")
    if fix is not None and (given := [name for name, value in which.items() if value]):
        raise click.UsageError(f"--fix names its commit, and has no use for --{given[0]}. Leave that out.")
    if repo and is_url(repo):
        raise BugrankError("a sign-off is written into a work tree, and a URL has none. Clone the repository first.")
    try:
        with studying("accept", repo or ".", flags) as study:
            done = accept_change(study, reason, **which) if fix is None else decline_fix(study, reason, fix)
    except SeveralChanges as refusal:
        click.echo("\n".join(map(one_line, [f"bugrank: {refusal}", *refusal.choices])), err=True)
        return BAD_INPUT
    last_step = "Stage" if which["staged"] or which["worktree"] else "Commit"
    lines = [f"Signed off {done.what}.", *done.details, f"{last_step} {FILE}, and the gate will count it."]
    deliver("" if flags["quiet"] else "".join(f"{one_line(line)}\n" for line in lines), done.warnings, None)
    return 0
