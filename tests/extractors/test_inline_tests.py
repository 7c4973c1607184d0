import pytest

from bugrank.extractors.inline_tests import inline_tests

# Each line that belongs to a test ends in a space.
SOURCES = {
    "a.rs": [
        "#[cfg(test)] \nuse std::{a, b}; \nfn product() {}\n",
        "fn a() {}\n#[tokio::test] \nasync fn t() { \n    b(\"}\", '}'); // } \n} \nfn c() {}\n",
        "struct A {\n    #[cfg(test)] \n    seen: u8, \n    kept: u8,\n}\n",
        "#[cfg(all(test, unix))] \nmod tests; \n#[cfg(not(test))]\nfn real() {}\n",
        "#[test] fn t() {} fn product() {}\n",
        'const A: &str = "\n#[test]\n";\nfn product() {}\n',
        "#[cfg(test)]\nmod never_closed {\nfn a() {}\n",
    ],
    "a.d": ["int a() { return 1; }\n@safe unittest \n{ \n    assert(a()); \n} \nint b;\n"],
    "a.erl": ["a() -> 1.\n-ifdef(TEST). \nb() -> 2. \n-endif. \nc_test() -> \n    1.5 = a(). \nd() -> 3.\n"],
    "a.py": ["def test_connection():\n    pass\n"],
}


@pytest.mark.parametrize(("path", "source"), [(path, each) for path, sources in SOURCES.items() for each in sources])
def test_the_lines_of_tests_are_found(path, source):
    found = [line for test in inline_tests(path, source.encode()) for line in test]
    assert found == [number for number, line in enumerate(source.split("\n")) if line.endswith(" ")]
