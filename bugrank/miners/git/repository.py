"""A git repository, opened for reading: revisions, tags, trees and blobs."""

import contextlib
import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from bugrank.common.errors import BugrankError
from bugrank.miners.git.process import THIS_BARE_REPOSITORY, Git, GitError, blank_environment, users_environment

MAX_BLOB_BYTES = 32 * 2**20
UNSHALLOW = "Run `git fetch --unshallow`; on GitHub Actions set `fetch-depth: 0`, on GitLab `GIT_DEPTH: 0`."
UNFILTER = "Clone without --filter; on GitHub Actions leave out `filter` and `sparse-checkout`."
_REMEMBERED_TREES = 4
_GIT_FOLDER = ("--path-format=absolute", "--git-common-dir")
_RULES_ENCODING = ("utf-8-sig", "surrogateescape")  # stray bytes stay, to match those of paths and names


def decode_path(path: bytes) -> str:
    return path.decode(errors="surrogateescape")


def encode_path(path: str) -> bytes:
    return path.encode(errors="surrogateescape")


class NoCommits(BugrankError):
    """HEAD names a branch that has no commit yet."""


class Repository:
    """`refs` runs git in the repository itself, for names alone; `objects` runs it shielded, for all the rest."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        path = Path(location)
        if not os.path.isdir(path):
            cause = "is a file" if os.path.exists(path) else "does not exist"
            raise BugrankError(f"{path} {cause}. Give the folder of a git repository, or its URL.")
        self.refs = Git(path, users_environment())
        object_format, self.git_dir, self.work_tree = self._layout(path)
        inner = path.resolve().relative_to(self.work_tree).parts if self.work_tree else ()
        self.folder = "".join(f"{part}/" for part in inner)
        shallow_file = self.git_dir / "shallow"
        self.shallow = frozenset(shallow_file.read_text().split()) if shallow_file.is_file() else frozenset[str]()
        self.objects = Git(self.git_dir, blank_environment(self.git_dir / "objects", shallow_file, object_format))
        # Listings by commit. A scratch's copy of the repository shares them.
        self._trees: deque[tuple[str, dict[str, str]]] = deque(maxlen=_REMEMBERED_TREES)
        self._roots: dict[str, dict[str, str]] = {}

    def _layout(self, path: Path) -> tuple[str, Path, Path | None]:
        """Find the kind of hash, the git folder and the work tree."""
        answers = self._ask(path, "--show-object-format", "--is-inside-work-tree", "--show-cdup", *_GIT_FOLDER)
        object_format, is_inside, places = answers.split("\n", 2)
        if is_inside != "true":
            # Here --show-cdup may print a path or nothing, and a path may hold line breaks.
            return object_format, Path(self._ask(path, *_GIT_FOLDER)), None
        way_up, git_dir = places.split("\n", 1)
        return object_format, Path(git_dir), (path.resolve() / way_up).resolve()

    def _ask(self, path: Path, *questions: str) -> str:
        try:
            return os.fsdecode(self.refs.run("rev-parse", *questions)).removesuffix("\n")
        except GitError as error:
            if "cannot use bare repository" in error.detail and (path / "HEAD").is_file():
                # The user named this very folder, which is what safe.bareRepository=explicit asks for.
                self.refs = Git(path, users_environment(), *THIS_BARE_REPOSITORY)
                return self._ask(path, *questions)
            if "dubious ownership" in error.detail:
                remedy = error.detail.strip().splitlines()[-1].strip()
                raise BugrankError(f"git finds dubious ownership of {path}. If you trust it, run: {remedy}") from error
            if "not a git repository" in error.detail:
                raise BugrankError(f"{path} is not a git repository. Give the folder of a clone, or a URL.") from error
            said = " ".join(error.detail.split())
            raise BugrankError(f"git cannot open {path} ({said}). Mend that, then try again.") from error

    def close(self) -> None:
        self.refs.stop()
        self.objects.stop()

    def resolve(self, revision: str | None) -> str:
        """Give the commit id of a revision. None means HEAD."""
        name = "HEAD" if revision is None else revision
        try:
            # Two steps, because a search such as ":/text" would swallow the suffix.
            found = name if revision is None else self._verify(name)
            return self._verify(f"{found}^{{commit}}")
        except (GitError, ValueError) as error:
            if name == "HEAD":
                raise NoCommits(
                    "the repository has no commits on HEAD. Commit something, or name a branch with --rev."
                ) from error
            remedy = f"The clone is shallow. {UNSHALLOW}" if self.shallow else "Give a branch, a tag or a commit id."
            raise BugrankError(f"the repository has no commit named {name!r}. {remedy}") from error

    def resolve_here_or_at_origin(self, name: str) -> str:
        """Resolve a name that may be a branch's. A CI checkout knows other branches only as the remote's."""
        try:
            return self.resolve(name)
        except BugrankError:
            with contextlib.suppress(BugrankError):
                return self.resolve(f"refs/remotes/origin/{name}")
            raise

    def _verify(self, name: str) -> str:
        found = self.refs.run("rev-parse", "--verify", "--quiet", "--end-of-options", name).decode().strip()
        bytes.fromhex(found)  # "^main" verifies too, but names no commit
        return found

    def merge_base(self, one: str, other: str) -> str | None:
        """None if the two share no history, as far as the clone shows."""
        try:
            return self.objects.run("merge-base", one, other).decode().strip()
        except GitError as error:
            if error.detail.strip():
                raise
            return None

    def parents_of(self, commit: str) -> list[str]:
        return self.objects.run("rev-parse", f"{commit}^@").decode().split()

    def is_cut_off_at(self, commit: str) -> bool:
        """Tell whether a shallow clone lacks a commit's parents. Git may list a first commit as shallow too."""
        return (
            commit in self.shallow and b"\nparent " in self.objects.run("cat-file", "commit", commit).split(b"\n\n")[0]
        )

    def time_of(self, commit: str) -> int:
        """Give a commit's own date, right or wrong."""
        return int(self.objects.run("rev-list", "--timestamp", "-1", commit).split()[0])

    def tags(self) -> dict[str, str]:
        """Give the commit of each tag, by name."""
        listed = self.refs.run("for-each-ref", "--format=%(objectname) %(refname:strip=2)", "refs/tags").splitlines()
        pairs = [line.split(b" ", 1) for line in listed]
        asked = b"".join(oid + b"^{commit}\n" for oid, _ in pairs)
        peeled = self.objects.run("cat-file", "--batch-check=%(objectname)", stdin=asked).decode().splitlines()
        return {decode_path(name): sha for (_, name), sha in zip(pairs, peeled, strict=True) if " " not in sha}

    def tree(self, commit: str) -> dict[str, str]:
        """Give the blob id of each regular file, by path."""
        if (files := dict(self._trees).get(commit)) is None:
            files = self._list_files(commit, "-r")
            self._trees.append((commit, files))
        return files

    def _list_files(self, commit: str, *options: str) -> dict[str, str]:
        listed = decode_path(self.objects.run("ls-tree", "-z", *options, commit)).split("\0")
        entries = (entry.partition("\t") for entry in listed if entry.startswith("100"))
        return {path: meta[len("100644 blob ") :] for meta, _, path in entries}

    def _files_around(self, commit: str, path: str) -> dict[str, str]:
        """List files, with this one if it exists. A cached answer needs only the config, so it lists only the root."""
        if "/" in path or commit in dict(self._trees):
            return self.tree(commit)
        if commit not in self._roots:
            self._roots[commit] = self._list_files(commit)
        return self._roots[commit]

    def has_file(self, commit: str, path: str) -> bool:
        return path in self._files_around(commit, path)

    def read_file(self, commit: str, path: str) -> bytes | None:
        """Read a file at a commit. Give None if it is not there, not in this clone, or too large."""
        blob = self._files_around(commit, path).get(path)
        return self.read_blob(blob) if blob else None

    def read_files(self, commit: str, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yield each path with its content at a commit, leaving out those that `read_file` gives as None."""
        tree = self.tree(commit)
        present = [path for path in paths if path in tree]
        for path, (_, content) in zip(present, self.read_blobs(tree[path] for path in present), strict=True):
            if content is not None:
                yield path, content

    def attribute_files(self, commit: str) -> dict[str, str]:
        names = [path for path in self.tree(commit) if path.rpartition("/")[2] == ".gitattributes"]
        return {path: content.decode(*_RULES_ENCODING) for path, content in self.read_files(commit, names)}

    def mailmap(self, commit: str) -> str:
        return (self.read_file(commit, ".mailmap") or b"").decode(*_RULES_ENCODING)

    def read_blob(self, blob: str) -> bytes | None:
        return dict(self.read_blobs([blob]))[blob]

    def read_blobs(self, blobs: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        """Each blob with its content, in order; None for one that the clone lacks or that is over MAX_BLOB_BYTES."""
        return read_blobs(self.objects, blobs)

    def blob_sizes(self, blobs: list[bytes]) -> list[int]:
        """Give the sizes in bytes, and -1 for a blob that the clone lacks."""
        if not blobs:
            return []
        asked = b"\n".join(blobs) + b"\n"
        lines = self.objects.run("cat-file", "--batch-check=%(objectsize)", "--buffer", stdin=asked).splitlines()
        return [int(line) if line.isdigit() else -1 for line in lines]

    def identity(self) -> list[str]:
        """Name the repository in cache keys. A new partial clone in the same folder may lack the old one's blobs."""
        return [str(self.git_dir), *sorted(pack.name for pack in self.git_dir.glob("objects/pack/*.promisor"))]

    def packs(self) -> list[str]:
        """These change when a partial clone receives blobs that it lacked."""
        return sorted(pack.name for pack in (self.git_dir / "objects" / "pack").glob("*.pack"))


def read_blobs(objects: Git, blobs: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
    wanted = list(blobs)
    if not wanted:
        return
    asked = "".join(f"{blob}\n" for blob in wanted).encode()
    with objects.stream("cat-file", "--batch=%(objectsize)", "--buffer", stdin=asked) as output:
        for blob in wanted:
            header = output.readline().strip()
            if not header:
                break
            if not header.isdigit():
                yield blob, None
            elif (size := int(header)) > MAX_BLOB_BYTES:
                for done in range(0, size + 1, 2**20):
                    output.read(min(2**20, size + 1 - done))
                yield blob, None
            else:
                content = output.read(size)
                output.read(1)
                yield blob, content
