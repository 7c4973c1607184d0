"""The list of repositories, as people save it."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from bugrank.common.cache import digest_of
from bugrank.common.errors import BugrankError
from bugrank.common.text import read_text
from bugrank.miners.git.remote import is_url, without_credentials

# Spreadsheets add quotes, and a separator for each empty column.
_PADDING = " \t\xa0\u200b\ufeff,;"
_QUOTED = re.compile(r"""(?:"((?:[^"]|"")*)"|'([^']*)'|[“‘„](.*)[”’“])[\s,;]*(?:#.*)?""")
_COMMENT = re.compile(r"(?:^|\s)#.*")


@dataclass(frozen=True)
class Member:
    name: str  # as listed, without credentials
    key: str  # the same for every spelling of one repository, and fit for a file name
    # A URL or an absolute path. It may hold a password, which no log may show.
    location: str = field(repr=False)


def read_list(path: Path) -> list[Member]:
    """Each repository once. A relative path is tried from the list's folder, then from the current one."""
    if path.is_dir():
        raise BugrankError(f"{path} is a folder. Give a text file with one repository's path or URL on each line.")
    text = read_text(path)
    if "\0" in text:
        raise BugrankError(f"{path} is not a text file. List one repository's path or URL on each line.")
    try:
        os.fsencode(text)
    except UnicodeEncodeError:  # an ASCII locale, in which names on disk are still UTF-8
        text = os.fsdecode(text.encode())
    folders = [path.absolute().parent, Path.cwd()] if path.is_file() else [Path.cwd()]
    members: dict[str, Member] = {}
    for line in text.split("\n"):
        if name := _entry(line.strip(), folders):
            member = _member(name, folders)
            members.setdefault(member.key, member)
    if not members:
        raise BugrankError(f"{path} names no repository. List one path or URL on each line.")
    return list(members.values())


def _entry(line: str, folders: list[Path]) -> str:
    if not line.startswith("#") and _find(line, folders):  # a folder's name may hold anything
        return line
    line = line.strip(_PADDING)
    if quoted := _QUOTED.fullmatch(line):
        line = quoted[quoted.lastindex or 0].replace('""', '"').strip()
        return "" if line.startswith("#") and not _find(line, folders) else line
    return _COMMENT.sub("", line).strip(_PADDING)


def _find(name: str, folders: list[Path]) -> str | None:
    spellings = [os.path.expanduser(spelling) for spelling in (name, name.replace("\\", "/"))]
    places = (os.path.join(folder, spelling) for spelling in spellings for folder in folders)
    return next(filter(os.path.isdir, places), None)


def _member(name: str, folders: list[Path]) -> Member:
    if "://" in name or is_url(name):
        location, name = name, without_credentials(name)
        identity = name.rstrip("/") if name.lower().startswith("file:") else name.rstrip("/").removesuffix(".git")
    else:
        # A path that is not here may still be on the workers, where a link may lead elsewhere.
        location = _find(name, folders) or os.path.join(folders[0], os.path.expanduser(name))
        identity = os.path.realpath(location).removesuffix(f"{os.sep}.git")
    label = re.sub(r"[^A-Za-z0-9_]+", "-", re.split(r"[/\\:]", identity.removesuffix(".git"))[-1])
    name = name.encode(errors="surrogateescape").decode(errors="replace")
    return Member(name, f"{label.strip('-')[:60] or 'repository'}-{digest_of(identity)[:12]}", location)
