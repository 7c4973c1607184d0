"""The roles that .gitattributes files state."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from bugrank.common.globs import GlobIndex, Globs
from bugrank.miners.history.roles.role import Role

_ATTRIBUTES = {
    "linguist-vendored": Role.VENDORED,
    "linguist-generated": Role.GENERATED,
    "gitlab-generated": Role.GENERATED,
    "linguist-documentation": Role.DOCS,
}
_LINE = re.compile(r'\s*(?:"([^"]+)"|([^\s#!]\S*))\s+(.*)')

Stated = dict[Role, bool | None]  # whether a file has the role; None where a later line takes the statement back


class Attributes:
    def __init__(self, files: Mapping[str, str]) -> None:
        # Deeper files and later lines win.
        self._lines = [
            line
            for path in sorted(files, key=lambda path: path.count("/"))
            for line in _read_lines(path.removesuffix(".gitattributes"), files[path])
        ]
        self.is_empty = not self._lines
        self._index = GlobIndex([line.pattern for line in self._lines], [line.folder for line in self._lines])

    def stated_for(self, path: str) -> Stated:
        stated: Stated = {}
        for number in self._index.candidates(path):
            if self._lines[number].matches(path):
                stated |= self._lines[number].stated
        return stated


class _Line:
    def __init__(self, folder: str, pattern: str, stated: Stated) -> None:
        self.folder, self.pattern, self.stated = folder, pattern, stated

    @cached_property
    def _glob(self) -> Globs:
        return Globs([self.pattern], strict=False)

    def matches(self, path: str) -> bool:
        return path.startswith(self.folder) and self._glob.match_whole(path[len(self.folder) :])


def _read_lines(folder: str, text: str) -> Iterator[_Line]:
    for found in filter(None, map(_LINE.match, text.splitlines())):
        stated: Stated = {}
        for word in found[3].split():
            name, _, value = word.lstrip("-!").partition("=")
            if name in _ATTRIBUTES:
                stated[_ATTRIBUTES[name]] = None if word[0] == "!" else word[0] != "-" and value != "false"
        if stated:
            yield _Line(folder, found[1] or found[2], stated)
