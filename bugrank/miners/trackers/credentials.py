"""Decide which server gets which token."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from bugrank.common.errors import BugrankError
from bugrank.miners.trackers.sources import Tracker, host_of, is_loopback, named_servers

_TOKENS = {
    "github": ("GH_TOKEN", "GITHUB_TOKEN"),
    "gitlab": ("GITLAB_TOKEN", "GL_TOKEN", "GITLAB_ACCESS_TOKEN", "GITLAB_PRIVATE_TOKEN"),
    "jira": ("JIRA_API_TOKEN", "JIRA_TOKEN", "JIRA_PAT"),
}
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_JIRA_USERS = ("JIRA_EMAIL", "JIRA_USER_EMAIL", "JIRA_USER", "JIRA_USERNAME")
_HOST_VARIABLE = {"github": "GH_HOST", "gitlab": "GITLAB_HOST", "jira": "JIRA_URL"}


@dataclass(frozen=True)
class Credentials:
    """`advice` is the remedy if the server refuses. `withheld` means that a token is set, but not for this server."""

    advice: str
    token: str = field(default="", repr=False)
    user: str = field(default="", repr=False)
    withheld: bool = False


def credentials_for(tracker: Tracker) -> Credentials:
    usual = _TOKENS[tracker.kind]
    site = f"{tracker.api.partition('://')[0]}://{host_of(tracker.api)}"
    naming = f"{_HOST_VARIABLE[tracker.kind]}={site.removeprefix('https://') if tracker.kind == 'github' else site}"
    allowed = _allowed_variables(tracker)
    if variable := _first_set(allowed):
        token = os.environ[variable].strip()
        if not (token.isascii() and token.isprintable()):
            raise BugrankError(f"{variable} holds a line break or other characters that no token has. Set it again.")
        user = os.environ.get(_first_set(_JIRA_USERS), "").strip() if tracker.kind == "jira" else ""
        return Credentials(f"Check the address, and that {variable} is valid and may read its issues.", token, user)
    if variable := _first_set(usual + (_ENTERPRISE_TOKENS if tracker.kind == "github" else ())):
        if host_of(site) == "github.com":
            return Credentials(f"{variable} is meant for another server. Set GH_TOKEN for github.com.")
        return Credentials(f"{variable} was not sent to {site}. If it is for that server, set {naming}.", withheld=True)
    wanted = "GITHUB_TOKEN" if tracker.kind == "github" else usual[0]
    extra = " (with JIRA_EMAIL for Jira Cloud)" if tracker.kind == "jira" else ""
    also = "" if wanted in allowed else f" and {naming}"
    return Credentials(f"Check the address. No token was sent: set {wanted}{extra}{also}.")


def _allowed_variables(tracker: Tracker) -> tuple[str, ...]:
    """A token goes to its own public service, or to a server that a variable names. A source alone never gets one."""
    host, usual = host_of(tracker.api), _TOKENS[tracker.kind]
    servers = named_servers(tracker.kind)
    named = [url for url in servers.values() if host_of(url) == host]
    in_clear = tracker.api.startswith("http://") and not is_loopback(tracker.api)
    if in_clear and not any(url.startswith("http://") for url in named):
        return ()
    if tracker.kind == "jira":
        return usual if named else ()
    if tracker.kind == "gitlab":
        return usual if named or (host == "gitlab.com" and not servers) else ()
    if host == "github.com":
        # In Actions on an Enterprise server, GITHUB_TOKEN belongs to that server.
        return usual if host_of(servers.get("GITHUB_API_URL", host)) == host else ("GH_TOKEN",)
    return _ENTERPRISE_TOKENS + usual if named else ()


def _first_set(variables: Sequence[str]) -> str:
    return next((name for name in variables if os.environ.get(name, "").strip()), "")
