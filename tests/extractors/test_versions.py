import pytest

from bugrank.extractors.comments import read_code
from bugrank.extractors.endings import dialect_of
from bugrank.extractors.versions import own_prefix, without_version_numbers


def same(path, line):
    old, new = (read_code((line % number).encode(), dialect_of(path)).lines for number in (3, 14))
    return without_version_numbers(old, own_prefix(path)) == without_version_numbers(new, own_prefix(path))


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", '__version__ = "1.%d"'),
        ("a.py", "__version__: str = '4.0.%da1.dev0'"),
        ("a.py", "version_info = (1, 2, %d, 'final')"),
        ("include/curlver.h", '#define LIBCURL_VERSION "8.%d.0-DEV"'),
        ("curl/version.h", "#define LIBCURL_VERSION_MINOR %d"),
        ("a.go", 'const Version = "v1.2.%d"'),
        ("a.rs", 'pub const VERSION: &str = "0.%d.0";'),
        ("a.rb", "  VERSION = '1.2.%d'.freeze"),
        ("A.java", 'public static final String VERSION = "2.%d.0-SNAPSHOT";'),
    ],
)
def test_a_stamp(path, line):
    assert same(path, line)


@pytest.mark.parametrize(
    "line",
    [
        'if version == "1.2.%d":',
        'MIN_VERSION = "1.2.%d"',
        "FORMAT_VERSION = %d",
        'version = "1.%d"',
        'x = "1.2.%d"',
        'OPENSSL_VERSION = "1.1.%d"',
        'zlib.version = "1.2.%d"',
    ],
)
def test_a_version_that_the_code_acts_on(line):
    assert not same("a.py", line)
