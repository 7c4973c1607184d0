"""A repository's name and web address, from its remote. Nothing is fetched.

A remote's address is untrusted, and may hold a password. So none of it is passed on whole: the web address is put
together from a host and a path that match a narrow grammar.
"""

import contextlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from bugrank.common.wording import valid_text
from bugrank.documents.site import Site, unlinked
from bugrank.miners.git.process import GitError
from bugrank.miners.git.repository import Repository

_HOST = r"(?P<host>[a-z0-9][\w.-]*)"
_PATH = r"(?P<path>[\w.~+%-]+(?:/[\w.~+%-]+)*)/*"
_URL = re.compile(rf"{_HOST}(?::(?P<port>\d{{1,5}})?)?/+{_PATH}(?:[?#].*)?", re.ASCII | re.IGNORECASE)
_SCP = re.compile(rf"{_HOST}:/?{_PATH}", re.ASCII | re.IGNORECASE)
_SCHEMES = ("https", "http", "ssh", "git", "git+ssh", "ssh+git")
_LOCAL = re.compile(r"file://|[/.~]|[a-z]:[/\\]", re.IGNORECASE)
_LONGEST_ADDRESS = 4000
# The big services have other names for ssh, and people add aliases such as github.com-work for a second key.
_PUBLIC_HOST = re.compile(r"(?:www\.|ssh\.|altssh\.)?(github\.com|gitlab\.com|bitbucket\.org)(?:[-_][\w-]+)?")
_FORGE_BY_HOST = {
    "github": re.compile(r"\bgithub\b|\.ghe\.com$"),
    "gitlab": re.compile(r"\bgitlab\b"),
    "bitbucket": re.compile(r"\bbitbucket\b"),
    "gitea": re.compile(r"\b(gitea|forgejo|codeberg)\b"),
}


class _Address(NamedTuple):
    scheme: str
    host: str
    port: str | None
    path: str  # without ".git"


def find_site(repository: Repository, revision: str, forge: str | None = None) -> Site:
    """Describe the remote that has the revision, or else `origin`. `forge` is for a host whose name does not tell."""
    urls = _remote_urls(repository)
    sites = {remote: _site_of_remote(repository, remote, url, forge) for remote, url in urls.items()}
    linked = {remote: site for remote, site in sites.items() if site and site["forge"]}
    # In a clone of a fork, the issues that commits cite are upstream's.
    for remote in sorted(linked, key=lambda remote: (remote != "upstream", remote != "origin")):
        if (tips := _tips(repository, remote)) and _reaches(repository, tips, revision):
            return linked[remote]
    if linked:
        remote = "origin" if "origin" in linked else next(iter(linked))
        tips = _tips(repository)
        return {**linked[remote], "unpushed": bool(tips) and not _reaches(repository, tips, revision)}
    return sites.get("origin") or unlinked(_folder_name(str(repository.git_dir)))


def site_of_url(url: str, forge: str | None = None) -> Site | None:
    """Read a remote's address. None if not even a name can safely be taken from it."""
    if _LOCAL.match(url):
        return unlinked(_folder_name(url))
    if (address := _parse(url)) is None:
        return None
    scheme, host, port, path = address
    if public := _PUBLIC_HOST.fullmatch(host):
        scheme, host, port = "https", public[1], None
    over_http = scheme in ("http", "https")
    if not over_http and host.count(".") > 1:  # as in ssh.gitlab.gnome.org, which has no pages
        host = re.sub(r"^(?:alt)?ssh\.", "", host)
    forge = next((name for name, pattern in _FORGE_BY_HOST.items() if pattern.search(host)), forge)
    is_ssh_alias = not over_http and "." not in host
    if forge is None or is_ssh_alias or "/" not in path:
        return unlinked(path.rpartition("/")[2])
    # The port of ssh is not that of the pages.
    server = f"{scheme}://{host}{f':{port}' if port else ''}" if over_http else f"https://{host}"
    if forge != "bitbucket" or host == "bitbucket.org":
        return {"name": path, "forge": forge, "address": f"{server}/{path}", "unpushed": False}
    *context, project, name = path.split("/")
    pages = "/".join([server, *(part for part in context if part != "scm"), "projects", project, "repos", name])
    return {"name": f"{project}/{name}", "forge": "bitbucket-server", "address": pages, "unpushed": False}


def _parse(url: str) -> _Address | None:
    scheme, is_url, rest = url.strip().partition("://")
    if not is_url:
        scheme, rest = "ssh", scheme
    # People leave "/", "#" and "@" unescaped in passwords, so all up to the last "@" goes.
    credentials, _, rest = rest.rpartition("@")
    # That "@" may instead stand in a query, and then what follows it is part of a secret.
    in_query = "/" in credentials and not {"?", "#"}.isdisjoint(credentials.partition("/")[2])
    if len(url) > _LONGEST_ADDRESS or scheme.lower() not in _SCHEMES or in_query:
        return None
    found = (_URL if is_url else _SCP).fullmatch(rest)
    if found is None or ".." in found["path"].split("/"):
        return None
    path = found["path"].removesuffix(".git").rstrip("/")
    return _Address(scheme.lower(), found["host"].lower(), found.groupdict().get("port"), path) if path else None


def _folder_name(path: str) -> str:
    folders = [part for part in re.split(r"[/\\]", path) if part not in ("", ".", "..", ".git")]
    return valid_text(folders[-1].removesuffix(".git")) if folders else unlinked()["name"]


def _remote_urls(repository: Repository) -> dict[str, str]:
    urls: dict[str, str] = {}
    for entry in _answers(repository, "config", "--null", "--get-regexp", r"^remote\..*\.url$", separator="\0"):
        key, _, url = entry.partition("\n")
        urls.setdefault(key.removeprefix("remote.").removesuffix(".url"), url)
    return urls


def _site_of_remote(repository: Repository, remote: str, url: str, forge: str | None) -> Site | None:
    """Read the address as written, and failing that as `insteadOf` rewrites it: either may be a private name."""
    site = site_of_url(url, forge)
    if site and site["forge"]:
        return site
    rewritten = next(_answers(repository, "remote", "get-url", "--", remote), url)
    return site_of_url(rewritten, forge) or site


def _tips(repository: Repository, remote: str = "") -> list[str]:
    """List the commits at which the clone last saw the branches of a remote, or of all."""
    return list(_answers(repository, "for-each-ref", "--format=%(objectname)", f"refs/remotes/{remote}"))


def _reaches(repository: Repository, tips: list[str], revision: str) -> bool:
    asked = "".join(f"^{tip}\n" for tip in tips).encode()
    return not repository.objects.run("rev-list", "-1", "--ignore-missing", revision, "--stdin", stdin=asked)


def _answers(repository: Repository, *question: str, separator: str = "\n") -> Iterator[str]:
    # Git fails where it has no answer, and its complaint could quote the address.
    with contextlib.suppress(GitError):
        yield from filter(None, repository.refs.run(*question).decode(errors="surrogateescape").split(separator))
