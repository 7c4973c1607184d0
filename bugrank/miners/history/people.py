"""Who wrote a commit: one identity for each person, by .mailmap, and which authors are bots."""

import re
from dataclasses import dataclass

import numpy as np

from bugrank.miners.history.bots import AuthorKind, kind_of

_MAILMAP_LINE = re.compile(r"([^<]*)<([^>]*)>(?:([^<]*)<([^>]*)>)?")


@dataclass(frozen=True)
class People:
    person: np.ndarray  # for each author string of the log
    kind: np.ndarray  # for each author string
    names: list[str]  # for each person

    @property
    def is_bot(self) -> np.ndarray:
        """For each author string, whether it is a program of any kind."""
        return self.kind != AuthorKind.PERSON


def identify(authors: list[str], mailmap: str) -> People:
    """Authors are "Name <address>". Git's own mailmap would also read the work tree and the user's settings."""
    rules = _read_mailmap(mailmap)
    numbers: dict[str, int] = {}
    names: list[str] = []
    person = []
    for author in authors:
        name, _, address = author.removesuffix(">").partition(" <")
        rule = rules.get((name.lower(), address.lower())) or rules.get(("", address.lower())) or ("", "")
        name, address = rule[0] or name, rule[1] or address
        person.append(numbers.setdefault((address or name).lower(), len(numbers)))
        if len(numbers) > len(names):
            names.append(name)
    return People(np.array(person, np.int32), np.array([*map(kind_of, authors)], np.int8), names)


def _read_mailmap(text: str) -> dict[tuple[str, str], tuple[str, str]]:
    rules: dict[tuple[str, str], tuple[str, str]] = {}
    for line in text.splitlines():
        if not line.startswith("#") and (found := _MAILMAP_LINE.match(line)):
            name, address, old_name, old_address = (part.strip() for part in found.groups(""))
            key = (old_name.lower(), (old_address or address).lower())
            earlier = rules.get(key, ("", ""))
            rules[key] = (name or earlier[0], address if old_address else earlier[1])
    return rules
