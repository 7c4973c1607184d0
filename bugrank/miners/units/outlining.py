"""The outlines of a few files: in this process, or in a child that is ready before they are asked for."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from bugrank.common.cache import Cache
from bugrank.extractors.code import Outline, outline
from bugrank.extractors.code.worker import Worker
from bugrank.extractors.cores import usable_cores
from bugrank.extractors.endings import ending_of, is_source
from bugrank.miners.git.blobs import BlobMemo, Sources
from bugrank.miners.git.repository import Repository

# In a smaller tree, the parsing is over before a child could start.
_FILES_WORTH_A_CHILD = 200
_PATHS_SAMPLED = 200


def outline_blobs(
    repository: Repository, blobs: Mapping[str, str], cache: Cache, child: Worker | None = None
) -> dict[str, Outline]:
    """Find the units of each path's blob. One that cannot be read has none."""

    def parse(sources: Sources) -> Iterator[object]:
        for source in sources:
            yield (child.run(outline, [source])[0] if child else outline(*source)).to_json()

    found = BlobMemo(repository, cache, "outlines", 200).results(blobs, parse)
    return {path: Outline.from_json(found[path]) if path in found else Outline() for path in blobs}


class EarlyChild:
    """Parses the files that a scan will probably show: those of the last scan, or else a guess.

    The parser holds the interpreter's lock, so only another process can work beside the ranking.
    """

    def __init__(self, repository: Repository, revision: str, cache: Cache) -> None:
        self._repository, self._revision, self._cache = repository, revision, cache
        self._key = ["outlined paths", repository.identity()]
        self._worker: Worker | None = None
        self._has_paths = False
        self._pool = ThreadPoolExecutor(1)
        self._pool.submit(self._start)

    def _start(self) -> None:
        tree = self._repository.tree(self._revision)
        if usable_cores() > 1 and len(tree) >= _FILES_WORTH_A_CHILD:
            self._worker = Worker()
            endings = Counter(map(ending_of, filter(is_source, list(tree)[:: len(tree) // _PATHS_SAMPLED])))
            # An empty file makes it load the grammar.
            self._worker.run(outline, [(f"empty.{ending}", b"") for ending, _ in endings.most_common(1)])
            self._prepare(lambda: self._cache.read_json("blobs", self._key) or [])

    def expect(self, guess: Callable[[], list[str]]) -> None:
        self._pool.submit(self._prepare, guess)

    def _prepare(self, guess: Callable[[], list[str]]) -> None:
        """Its results reach the scan through the cache, and its faults come again when the scan asks."""
        if self._worker and self._cache.folder and not self._has_paths:
            tree = self._repository.tree(self._revision)
            blobs = {path: tree[path] for path in guess() if path in tree}
            self._has_paths = bool(outline_blobs(self._repository, blobs, self._cache, self._worker))

    def take(self, paths: list[str]) -> Worker | None:
        """Wait until the child is free, if there is one, and note the paths for the next scan."""
        self._pool.shutdown()
        self._cache.write_json("blobs", self._key, paths)
        return self._worker

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        if self._worker:
            self._worker.close()
