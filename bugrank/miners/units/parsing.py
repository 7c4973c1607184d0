"""The classes or functions of one revision. Each blob is parsed once, on all cores, and kept in the cache."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bugrank.common.cache import Cache
from bugrank.common.progress import Progress
from bugrank.extractors.code.languages import language_of
from bugrank.extractors.code.owners import NO_UNIT
from bugrank.extractors.code.parallel import extract_many
from bugrank.extractors.code.shapes import KINDS, Shape, read_shapes
from bugrank.extractors.endings import ending_of
from bugrank.miners.git.blobs import BlobMemo, Sources
from bugrank.miners.git.repository import Repository
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role

_REMEMBERED_BLOBS = 20_000


@dataclass
class Units:
    """A unit's number is its place in `paths` and `shapes`. It holds for this revision only."""

    paths: list[str] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)  # a parent is a unit's number here
    in_file: dict[str, range] = field(default_factory=dict)
    unparsed: list[str] = field(default_factory=list)  # the product files that have no units for want of a parse


def has_grammar(path: str) -> bool:
    # A script without an extension names its language inside.
    return not ending_of(path) or language_of(path, b"") is not None


class UnitParser:
    def __init__(self, repository: Repository, cache: Cache, progress: Progress) -> None:
        self._memo, self._progress = BlobMemo(repository, cache, "shapes", _REMEMBERED_BLOBS), progress

    def units(self, history: History, kind: str) -> Units:
        tree = history.repository.tree(history.revision)
        roles = zip(history.log.paths, history.roles.tolist(), strict=False)
        paths = sorted(path for path, role in roles if role == Role.PRODUCT and path in tree)
        found = self._memo.results({path: tree[path] for path in paths if has_grammar(path)}, self._parse)
        units = Units()
        for path in paths:
            if found.get(path) is None:
                units.unparsed.append(path)
                continue
            first = len(units.shapes)
            for shape in map(Shape._make, found[path][KINDS.index(kind)]):
                units.shapes.append(shape if shape.parent == NO_UNIT else shape._replace(parent=first + shape.parent))
                units.paths.append(path)
            units.in_file[path] = range(first, len(units.shapes))
        return units

    def _parse(self, sources: Sources) -> Iterator[list[list[Shape]] | None]:
        for done, shapes in enumerate(extract_many(read_shapes, sources), 1):
            self._progress(f"Parsing: {done:,} files")
            yield shapes
