"""Which of the repository's files each name in a coverage report means. In doubt, none."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from bugrank.coverage.formats import CoverageReport, Name

_INSTALLED = re.compile(r".*/(site|dist)-packages/", re.S)
_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|setup\.(py|cfg)|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|composer\.json"
    r"|pubspec\.yaml|mix\.exs|Package\.swift|.+\.(gemspec|csproj)"
)
# In these languages a file's folders need not spell its package.
_FREELY_PLACED = (".kt", ".scala", ".groovy")
_PACKAGE = re.compile(rb"^[ \t]*package[ \t]+(?!object\b)([\w.`]+)", re.M)
# Of more namesakes than this, only those in folders that other evidence points to are tried.
_MOST_NAMESAKES, _MOST_FOLDERS_TRIED = 20, 20

Reader = Callable[[list[str]], Iterable[tuple[str, bytes]]]  # gives the content of each path


class Root(NamedTuple):
    """A report's name is `dropped` and an ending; the path is `added` and the same ending."""

    dropped: str
    added: str


class Match(NamedTuple):
    path: str
    depth: int  # the parts of the shared ending
    root: Root


class Placed(NamedTuple):
    paths: dict[Name, str]
    unclear: list[Name]  # each could mean a file, and nothing shows which


class PathFinder:
    """The repository's files. `prefixes` gives the folder that a Go module's path, or the checkout's, stands for."""

    def __init__(self, paths: Collection[str], prefixes: Mapping[str, str], read: Reader) -> None:
        self._paths, self._read = set(paths), read
        self._prefixes = {_plain(prefix) + "/": folder for prefix, folder in prefixes.items()}
        self._packages = {_folder(path) for path in paths if _MANIFEST.fullmatch(path.rpartition("/")[2])}
        self._starts: dict[str, list[str]] = {}  # for each ending of a path, what stands before it
        for path in paths:
            for start, ending in _splits(path):
                self._starts.setdefault(ending, []).append(start)

    def place(self, report: CoverageReport, location: str) -> Placed:
        """Find each name's path. `location` is the report's own path in the checkout; empty if it lies outside."""
        around = [start for start, _ in reversed(_splits(location))]
        known = {name: path for name in report.files if (path := self._stated(name.text, around)) is not None}
        known |= self._by_declared_package([name for name in report.files if name not in known], around)
        names = [name for name in report.files if name not in known]
        options = {name: self._matches(name.text, report.sources, around) for name in names}
        sure = _sure_roots(options)
        if any(len(found) > _MOST_NAMESAKES for found in options.values()):
            likely = [*around, *(root.added for root, _ in sure.most_common(_MOST_FOLDERS_TRIED))]
            options = {name: self._matches(name.text, report.sources, likely) for name in names}
        home = self._home(around, options)
        trusted = _trusted_starts(sure)
        placed = Placed({name: path for name, path in known.items() if path in self._paths}, [])
        for name, found in options.items():
            found = _likeliest(name, found, sure, home, around)
            is_foreign = bool(found) and not report.by_package and _is_foreign(found[0], home)
            if len(found) > 1 or is_foreign:
                placed.unclear.append(name)
            elif found and (found[0].root.dropped in trusted or not sure):
                placed.paths[name] = found[0].path
        return placed

    def _stated(self, text: str, around: list[str]) -> str | None:
        """Resolve a name that leaves no choice: it starts with a known prefix, or leads up from the report."""
        name = _plain(text)
        for start, ending in reversed(_splits(name)):
            if start in self._prefixes and not _INSTALLED.match(name):
                return self._prefixes[start] + ending
        if name.startswith("../"):
            paths = (posixpath.normpath(folder + name) for folder in around)
            return next((path for path in paths if path in self._paths), None)
        return None

    def _by_declared_package(self, names: list[Name], around: list[str]) -> dict[Name, str]:
        """Find com/ex/shop/Cart.kt at shop/Cart.kt, where Kotlin's conventions put it."""
        lost = [name for name in names if name.text.endswith(_FREELY_PLACED) and name.text not in self._starts]
        files = {posixpath.basename(name.text) for name in lost}
        declared: dict[str, list[str]] = {}
        for path, content in self._read([start + file for file in files for start in self._starts.get(file, ())]):
            package = b".".join(_PACKAGE.findall(content)).decode(errors="replace").replace("`", "")
            declared.setdefault(posixpath.join(*package.split("."), posixpath.basename(path)), []).append(path)
        home, found = next((folder for folder in around if folder in self._packages), ""), {}
        for name in lost:
            paths = declared.get(name.text, [])
            paths = [path for path in paths if path.startswith(home)] or paths
            paths = [path for path in paths if name.module in path.split("/")] or paths
            if len(paths) == 1:
                found[name] = paths[0]
        return found

    def _matches(self, text: str, sources: list[str], likely: list[str]) -> list[Match]:
        name = _as_ending(text)
        own = self._longest_matches(name, likely)
        if name.startswith("/") or not sources:
            return own
        joined = [
            match for source in sources for match in self._longest_matches(_as_ending(f"{source}/{name}"), likely)
        ]
        # A source says something only where a part of it is in the path too.
        telling = {match.path: match for match in joined if match.depth > name.count("/") + 1}
        return list(telling.values()) or own

    def _longest_matches(self, name: str, likely: list[str]) -> list[Match]:
        """List the paths that share the longest ending with the name."""
        for dropped, ending in _splits(name):
            starts = self._starts.get(ending, [])
            if len(starts) > _MOST_NAMESAKES:
                tried = [start for start in ["", *likely] if start + ending in self._paths]
                starts = list(dict.fromkeys([*tried, *starts[: _MOST_NAMESAKES + 1]]))
            if dropped:
                # A container may have mounted one package, as /app.
                mounted = name.startswith("/")
                starts = [s for s in starts if not s or (mounted and (s in self._packages or s in likely))]
            if starts:
                return [Match(start + ending, ending.count("/") + 1, Root(dropped, start)) for start in starts]
        return []

    def _home(self, around: list[str], options: dict[Name, list[Match]]) -> str:
        """Give the package in which the report lies, unless its names show that they start above it."""
        home = next((folder for folder in around if folder in self._packages), "")
        for found in options.values():
            if any(match.path.startswith(home) and len(match.root.added) < len(home) for match in found):
                return ""
        return home


def _sure_roots(options: dict[Name, list[Match]]) -> Counter[Root]:
    """Weigh the roots. The names of one report share theirs, so those that can mean one file only show which."""
    sure: Counter[Root] = Counter()
    for found in options.values():
        if len(found) == 1:
            sure[found[0].root] += found[0].depth
    if sure:
        return sure
    explained = Counter(match.root for found in options.values() for match in found)
    matched = sum(map(bool, options.values()))
    return Counter(root for root, names in explained.items() if names == matched)


def _trusted_starts(sure: Counter[Root]) -> set[str]:
    """List what may be dropped from a name. Joined reports have several roots, but a file name is no sign of one."""
    main = max(sure, key=lambda root: (sure[root], -len(root.dropped)), default=Root("", "")).dropped
    others = {root.dropped for root, weight in sure.items() if weight > 1 and not _lies_below(root.dropped, main)}
    return {"", main, *others}


def _lies_below(folder: str, root: str) -> bool:
    """Tell whether the name is an untracked file, such as build/util.py, and not the repository's util.py."""
    return folder != root and folder.startswith(root) and folder.startswith("/") == root.startswith("/")


def _likeliest(name: Name, found: list[Match], sure: Counter[Root], home: str, around: list[str]) -> list[Match]:
    """Narrow the matches by each kind of evidence in turn, the strongest first."""
    found = [match for match in found if match.path.startswith(home)] or found
    found = [match for match in found if name.module and name.module in match.root.added.split("/")] or found
    found = [match for match in found if match.root in sure] or found
    # Where names start in several folders, reports were joined. A bare file name's folder is too weak a sign of that.
    if len({match.root.added for match in found if sure[match.root] > 1}) > 1:
        return found
    for folder in around:
        beside = [match for match in found if match.root.added == folder]
        below = [match for match in found if folder and match.root.added.startswith(folder)]
        if beside or below:
            return beside or below
    return found


def _is_foreign(match: Match, home: str) -> bool:
    """Tell whether one package's report names a file that the package lacks, and another part has a namesake."""
    return not match.path.startswith(home) and not match.root.dropped


def _splits(path: str) -> list[tuple[str, str]]:
    """List each way to cut a path into a folder and an ending, the longest ending first."""
    cuts = [0, *(found.end() for found in re.finditer("/", path))]
    return [(path[:cut], path[cut:]) for cut in cuts]


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _as_ending(name: str) -> str:
    return _INSTALLED.sub("", re.sub(r"^(\.\./)+", "", _plain(name)))


def _plain(name: str) -> str:
    if name.startswith("file://"):
        name = unquote(name.removeprefix("file://"))
    return posixpath.normpath(re.sub(r"^/?[A-Za-z]:/", "/", name.replace("\\", "/")))
