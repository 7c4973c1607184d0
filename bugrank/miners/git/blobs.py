"""What is worked out from a blob, once, and kept in the cache."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

from bugrank.common.cache import Cache
from bugrank.extractors.code.text import count_lines
from bugrank.extractors.endings import ending_of
from bugrank.extractors.makeup import Makeup, imported_test_framework, read_makeup
from bugrank.extractors.notebooks import code_cells, source_of
from bugrank.extractors.signs import Sign, find_sign
from bugrank.miners.git.repository import Repository

# For a blob that is too large to read.
_BYTES_IN_A_LINE = 40

Sources = Iterator[tuple[str, bytes]]  # paths, each with its content
Work = Callable[[Sources], Iterator[Any]]  # gives a result for each source


class BlobMemo:
    """Results that JSON can hold. Those used last are kept, up to `limit`."""

    def __init__(self, repository: Repository, cache: Cache, name: str, limit: int) -> None:
        self._repository, self._cache, self._limit = repository, cache, limit
        self._cache_key = [name, repository.identity()]
        self._known: dict[str, Any] = cache.read_json("blobs", self._cache_key) or {}

    def results(self, blobs: Mapping[str, str], work: Work) -> dict[str, Any]:
        """Give each path the result for its blob, leaving out those that the clone lacks or that are too large."""
        known = self._known
        # The ending chooses the language, so the same bytes can give another result under another name.
        keys = {path: f"{blob}.{ending_of(path)}" for path, blob in blobs.items()}
        wanted = {key: (path, blobs[path]) for path, key in keys.items() if key not in known}
        new = dict(self._work_on(wanted, work))
        known |= {key: known.pop(key) for key in keys.values() if key in known} | new
        if new:
            self._cache.write_json("blobs", self._cache_key, dict(list(known.items())[-max(self._limit, len(keys)) :]))
        return {path: known[key] for path, key in keys.items() if key in known}

    def _work_on(self, wanted: Mapping[str, tuple[str, str]], work: Work) -> Iterator[tuple[str, Any]]:
        """Yield the key of each (path, blob) with what `work` makes of it."""
        handed_over: deque[str] = deque()

        def sources() -> Sources:
            contents = self._repository.read_blobs(blob for _, blob in wanted.values())
            for (key, (path, _)), (_, content) in zip(wanted.items(), contents, strict=True):
                if content is not None:
                    handed_over.append(key)
                    yield path, content

        for result in work(sources()):
            yield handed_over.popleft(), result


class NotebookCode(NamedTuple):
    size: int
    digest: str


class ContentReader:
    """What roles and ranking need of a file's content. Most methods leave out the blobs that cannot be read."""

    def __init__(self, repository: Repository, cache: Cache) -> None:
        self._repository, self._cache = repository, cache
        self._skimmed = BlobMemo(repository, cache, "lines", 300_000)

    def count_lines(self, blobs: Mapping[str, str]) -> dict[str, int]:
        """Count the lines of each path's blob, or of a notebook's code. One that the clone lacks has 0."""
        lines = {path: count for path, (count, _) in self._skimmed.results(blobs, _skim).items()}
        unread = [path for path in blobs if path not in lines]
        sizes = self._repository.blob_sizes([blobs[path].encode() for path in unread])
        return lines | {path: max(size, 0) // _BYTES_IN_A_LINE for path, size in zip(unread, sizes, strict=True)}

    def signs(self, blobs: Mapping[str, str]) -> dict[str, Sign | None]:
        """These are found while lines are counted, so that a file is read once."""
        return {path: Sign(sign) if sign else None for path, (_, sign) in self._skimmed.results(blobs, _skim).items()}

    def makeups(self, blobs: Mapping[str, str]) -> dict[str, Makeup]:
        found = self._makeups.results(blobs, lambda sources: (read_makeup(*source) for source in sources))
        return {path: Makeup(*makeup) for path, makeup in found.items()}

    def test_frameworks(self, blobs: Mapping[str, str]) -> dict[str, str]:
        return self._frameworks.results(blobs, lambda sources: (imported_test_framework(text) for _, text in sources))

    def notebook_code(self, blobs: Iterable[str]) -> dict[str, NotebookCode]:
        """Sum up the code cells of each blob."""
        memo = BlobMemo(self._repository, self._cache, "notebooks", 100_000)
        found = memo.results({blob: blob for blob in blobs}, _sum_up_notebooks)
        return {blob: NotebookCode(*code) for blob, code in found.items()}

    @cached_property
    def _frameworks(self) -> BlobMemo:
        return BlobMemo(self._repository, self._cache, "test frameworks", 50_000)

    @cached_property
    def _makeups(self) -> BlobMemo:
        return BlobMemo(self._repository, self._cache, "makeups", 50_000)


def _skim(sources: Sources) -> Iterator[tuple[int, Sign | None]]:
    for path, content in sources:
        source = source_of(path, content)
        yield count_lines(source), find_sign(path, source)


def _sum_up_notebooks(sources: Sources) -> Iterator[NotebookCode]:
    for _, content in sources:
        code = code_cells(content)
        yield NotebookCode(len(code), blake2b(code, digest_size=8).hexdigest())
