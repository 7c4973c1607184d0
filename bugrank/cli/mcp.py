from importlib.util import find_spec

import click

from bugrank.cli import options
from bugrank.common.errors import BugrankError


@click.command("mcp", short_help="Answer a coding agent's questions, over MCP.")
@options.repo_argument
@click.option("--issues", multiple=True, metavar="FILE", help="A tracker's export. Repeatable.")
@options.cache_option
def command(repo: str, issues: tuple[str, ...], no_cache: bool) -> None:
    """Serve explain, review, causes, backports and scan for REPO, on standard input and output.

    A client starts this command. The tools only read, reach no other repository, and use no network.

    \b
    claude mcp add bugrank -- bugrank mcp
    """
    from bugrank.miners.git.remote import is_url
    from bugrank.miners.trackers import is_live

    if is_url(repo):
        raise BugrankError("the server uses no network. Clone the repository, and give its folder.")
    if any(map(is_live, issues)):
        raise BugrankError("the server uses no network. Export the tracker's issues, and give that file.")
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        raise BugrankError("the server needs the package mcp, version 2 or later. Run: pip install 'bugrank[mcp]'")
    from bugrank.api.session import Session
    from bugrank.mcp.server import serve

    with Session(repo, issues=issues, cache=not no_cache) as session:
        serve(session)
