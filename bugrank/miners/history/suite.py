"""What a path says about a file among the tests: whether it is a test, and of what."""

import enum
import re
from functools import lru_cache

from bugrank.extractors.endings import ending_of, is_source
from bugrank.miners.history.roles import Role, conventional_role

_TEST_NAME = re.compile(
    r"(?i:tests?)|(?i:tests?)[-_](.+)|(?:test|unit|t)(\d+.*)|(.+?)[-_.](?i:tests?|unittest|spec|test-d|cy)"
    r"|(.+?)(?:(?:Unit|Integration)?Tests?|TestCase|(?<=[a-z0-9])IT|Spec|Suite)|Test([A-Z].*)",
    re.S,
)
_NOT_TESTS_FOLDER = re.compile(
    r"(^|/)_*(fixtures?|testfixtures|mocks|snapshots|test[-_]?data|(micro)?bench(es|marks?)?)_*/", re.I
)
_HELPER = re.compile(
    r"(^|/)(support|common|setup|mod|conftest|__init__|run[-_]?(all|tests?)?|\w*(helper|util)s?)[/.]"
    r"|\.(h|hh|hpp|(bench|stories|config|conf|gradle)\.\w+)$",
    re.I,
)
_RUNNER = re.compile(
    r"(?i:test[-_]?(helper|setup|runner|main)|run[-_]?(all[-_]?)?tests?|setup[-_]?tests?)|Test(Util|Helper)s?"
)
# Languages that exist to write tests in.
_SCRIPT_ENDINGS = frozenset(["t", "bats", "feature", "robot", "test", "phpt", "at", "vtc", "slt", "txtar"])
_CHECKS = re.compile(
    rb"[aA]ssert|expect\(|\.should|fail_unless|fail_if|CHECK\w*\(|REQUIRE\w*\(|EXPECT_|ASSERT|def test|[@\[][tT]est\b"
    rb"|\w test_\w+\("
)
_NUMBERED = re.compile(r"test\d+")


class PathSign(enum.Enum):
    """How strongly a path says that its file is a test."""

    NONE = enum.auto()  # product code, or the tests' data, settings or benchmarks
    HELPER = enum.auto()  # only the cases that it declares are tests
    RUNNER = enum.auto()  # test_main.py starts the tests, unless it declares cases: then it tests main.py
    FOLDER = enum.auto()  # code in a test folder: its content decides
    NAME = enum.auto()


@lru_cache(maxsize=2**16)
def sign_of(path: str) -> PathSign:
    role, stem = conventional_role(path), stem_of(path)
    if role not in (Role.TEST, Role.NOT_SOURCE) or _NOT_TESTS_FOLDER.search(path):
        return PathSign.NONE
    if not is_source(path):
        is_numbered = role is Role.TEST and not ending_of(path) and _NUMBERED.fullmatch(stem)
        return PathSign.NAME if is_numbered or (stem and ending_of(path) in _SCRIPT_ENDINGS) else PathSign.NONE
    if _RUNNER.fullmatch(stem):
        return PathSign.RUNNER if _TEST_NAME.fullmatch(stem) else PathSign.HELPER
    if _TEST_NAME.fullmatch(stem):
        return PathSign.NAME
    if _HELPER.search(path) or ending_of(path) == "go":  # Go runs only the tests in a _test.go
        return PathSign.HELPER
    return PathSign.NAME if "/__tests__/" in f"/{path}" else PathSign.FOLDER


def checks_something(code: bytes) -> bool:
    """Tell a test from the other code in a test folder."""
    return bool(_CHECKS.search(code))


def subject_of(test: str) -> str:
    """Give the name of what a test tests: `cart` for test_cart.py and for cart/tests.py."""
    found = _TEST_NAME.fullmatch(stem_of(test))
    if found is None:
        return stem_of(test)
    return found[found.lastindex] if found.lastindex else folder_of(test).rpartition("/")[2]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] if "." in name else name
