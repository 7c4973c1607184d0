"""What a file's content adds to its path: it can leave a file out, or overrule a misleading name."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from bugrank.extractors.makeup import Makeup
from bugrank.extractors.signs import Sign
from bugrank.miners.git.blobs import ContentReader
from bugrank.miners.history.roles.paths import SERVED_FOLDER, Convention, Doubt, convention_for
from bugrank.miners.history.roles.role import LOOKS_LIKE, Role, RoleFinding

_MAX_LINES_IN_STAMP = 50
_MIN_BRANCHES_IN_LOGIC = 3
# The share of lines that give a text: above the first a file is a table of texts, and below the second it is none.
_TEXT_TABLE, _FEW_TEXTS = 0.7, 0.3
_MIN_TEXTS = 3
_OWN_FOLDERS = frozenset({"src", "source", "lib", "packages"})

_PLAIN_SOURCE = RoleFinding(Role.PRODUCT, "it is source code")
_BY_SIGN = {
    Sign.GENERATED: RoleFinding(Role.GENERATED, "its header says that it is generated"),
    Sign.MINIFIED: RoleFinding(Role.GENERATED, "it is minified"),
    Sign.COMPILED: RoleFinding(Role.GENERATED, "it is the output of a compiler or a bundler"),
    Sign.COPIED: RoleFinding(Role.VENDORED, "its header says that it is a vendored copy"),
    Sign.RELEASED: RoleFinding(Role.VENDORED, "its header is that of a released library"),
    Sign.ONLY_VERSION: RoleFinding(Role.VERSION_STAMP, "it holds only a version number"),
    Sign.SCRIPT: RoleFinding(Role.PRODUCT, "it is a script, by its shebang"),
    Sign.NO_CODE: RoleFinding(Role.DOCS, "it is a notebook without code"),
}


class Content(NamedTuple):
    sign: Sign | None
    makeup: Makeup | None  # these two are read only where the path leaves a doubt
    test_framework: str | None


@lru_cache(maxsize=2**18)
def is_worth_reading(path: str) -> bool:
    convention = convention_for(path)
    return convention.role is Role.PRODUCT or convention.doubt is not None


def read_contents(reader: ContentReader, blobs: Mapping[str, str]) -> dict[str, Content]:
    """Read each path's blob, where that can change its role. One that cannot be read is left out."""
    signs = reader.signs({path: blob for path, blob in blobs.items() if is_worth_reading(path)})
    doubts = {path: doubt for path in signs if (doubt := convention_for(path).doubt) not in (None, Doubt.MAY_BE_SCRIPT)}
    helpers = {path: blobs[path] for path, doubt in doubts.items() if doubt is Doubt.MAY_HELP_TESTS}
    frameworks = reader.test_frameworks(helpers)
    makeups = reader.makeups({path: blobs[path] for path in doubts if path not in helpers})
    return {path: Content(sign, makeups.get(path), frameworks.get(path)) for path, sign in signs.items()}


def judge(path: str, content: Content | None) -> RoleFinding:
    """Give the role by path and content. Without content, the path decides."""
    convention = convention_for(path)
    if content is None:
        return _by_path(convention)
    if convention.doubt is Doubt.MAY_BE_SCRIPT and content.sign is not Sign.SCRIPT:
        return _by_path(convention)
    if content.sign and not (content.sign is Sign.RELEASED and _is_own_library(path)):
        return _BY_SIGN[content.sign]
    # A test framework's own source imports that framework.
    if content.test_framework and content.test_framework not in path.lower():
        return RoleFinding(Role.TEST, f"it is named like a helper for tests, and imports {content.test_framework}")
    settled = content.makeup and _settle(path, convention, content.makeup)
    return settled or _by_path(convention)


@lru_cache(maxsize=1024)
def _by_path(convention: Convention) -> RoleFinding:
    if convention.role is Role.PRODUCT:
        return _PLAIN_SOURCE
    where = f" (the folder {convention.folder})" if convention.folder else ""
    return RoleFinding(convention.role, f"its path marks it as {LOOKS_LIKE[convention.role]}{where}")


def _is_own_library(path: str) -> bool:
    """A library's own source has the same banner as a copy of it."""
    folders = path.split("/")[:-1]
    return not SERVED_FOLDER.search(path) and (not folders or not _OWN_FOLDERS.isdisjoint(folders))


def _settle(path: str, convention: Convention, makeup: Makeup) -> RoleFinding | None:
    """Give another role than the path's, if the content calls for one."""
    has_logic = makeup.branches >= _MIN_BRANCHES_IN_LOGIC
    share_of_texts = makeup.texts / max(makeup.lines, 1)
    match convention.doubt:
        case Doubt.MAY_TRANSLATE if makeup.texts >= _MIN_TEXTS and share_of_texts >= _TEXT_TABLE and not has_logic:
            return RoleFinding(Role.TRANSLATION, "it is a table of texts, and its path names a language")
        case Doubt.STAMP if has_logic or makeup.lines > _MAX_LINES_IN_STAMP:
            because = "it holds more than a version"
        case Doubt.LANGUAGE_CODE if has_logic and share_of_texts < _FEW_TEXTS:
            because = "it holds logic and few texts"
        case Doubt.GENERATOR if not makeup.mentions_generated:
            because = "nothing in it says so"
        case Doubt.SETUP if makeup.branches and not makeup.builds_package:
            because = "it builds no package"
        case Doubt.TEST_WORD if not makeup.mentions_checks:
            because = "it checks nothing"
        case Doubt.TEST_MODULE if makeup.is_library and "/" in path:
            because = "it only defines things for other modules"
        case Doubt.DEPENDENCY if not makeup.has_copyright:
            because = "it lies in no library's folder and has no copyright notice"
        case _:
            return None
    return RoleFinding(Role.PRODUCT, f"its path suggests {LOOKS_LIKE[convention.role]}, but {because}")
