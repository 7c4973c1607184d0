import pytest

from bugrank.changes.suite_changes import SuiteChange, suite_changes
from bugrank.extractors.inline_tests import inline_tests

# A file's start, a test whose name holds NAME and whose body holds VALUE, and the file's end.
FRAMEWORKS = {
    "tests/test_a.py": (
        "import a\n",
        '@mark(\n    "x", [(1), (2)]\n)\ndef test_NAME(x):\n    assert a.f(VALUE)\n\n',
        "",
    ),
    "testing/python/a.py": ("class TestA:\n", "    async def test_NAME(self):\n        assert f(VALUE)\n", ""),
    "a_test.go": ("package a\n", "func TestNAME(t *testing.T) {\n\tcheck(t, VALUE)\n}\n", ""),
    "a.spec.ts": ("describe('a', () => {\n", "  it('does NAME', () => {\n    expect(VALUE)\n  })\n", "})\n"),
    "a.test.js": ("", "test.each([\n  [1],\n])('NAME %s', () => {\n  expect(VALUE);\n});\n", ""),
    "src/test/java/ATest.java": ("class ATest {\n", "  @Test\n  void NAME() {\n    is(VALUE);\n  }\n", "}\n"),
    "src/test/kotlin/ATest.kt": ("class ATest {\n", "  @Test fun `does NAME`() {\n    is(VALUE)\n  }\n", "}\n"),
    "A.Tests/ATests.cs": ("class ATests\n{\n", "  [Fact]\n  public void NAME()\n  {\n    Is(VALUE);\n  }\n", "}\n"),
    "spec/a_spec.rb": ("describe A do\n", "  it 'does NAME' do\n    expect(VALUE)\n  end\n", "end\n"),
    "tests/ATest.php": ("<?php\nclass ATest {\n", "  public function testNAME() {\n    is(VALUE);\n  }\n", "}\n"),
    "Tests/ATests.swift": ("class ATests {\n", "  func testNAME() {\n    XCTAssert(VALUE)\n  }\n", "}\n"),
    "test/a_test.cc": ("#include <a>\n", "TEST_F(A, NAME) {\n  EXPECT_EQ(VALUE);\n}\n", ""),
    "test/a_test.exs": ("defmodule ATest do\n", '  test "NAME" do\n    assert VALUE\n  end\n', "end\n"),
    "tests/unit/a.tcl": ("", "test {does NAME} {\n    r get VALUE\n} {}\n", ""),
    "tests/a.rs": ("use a;\n", "#[tokio::test]\nasync fn NAME() {\n    assert!(VALUE);\n}\n", ""),
    "src/a.rs": ("fn f() {}\n#[cfg(test)]\nmod tests {\n", "  #[test]\n  fn NAME() {\n    is(VALUE);\n  }\n", "}\n"),
    "src/a.zig": ("fn f() void {}\n", 'test "NAME" {\n    try expect(VALUE);\n}\n', ""),
    "src/a.ts": ("f()\nif (import.meta.vitest) {\n", "  it('NAME', () => {\n    expect(VALUE)\n  })\n", "}\n"),
}
PYTHON = "from a import f, g\n\nCASES = [\n    1,\n    2,\n]\n\n\ndef test_f():\n    assert f('a', 1)\n    assert g()\n"


def suite_change(path, old, new):
    return suite_changes([(path, old, new)]).get(path, SuiteChange())


def written(path, **tests):
    start, test, end = FRAMEWORKS[path]
    body = "".join(test.replace("NAME", name).replace("VALUE", str(value)) for name, value in tests.items())
    return (start + body + end).encode()


@pytest.mark.parametrize("path", FRAMEWORKS)
def test_each_frameworks_tests_are_told_by_name(path):
    old = written(path, Kept=1, Changed=2, Dropped=3, Before=4)
    change = suite_change(path, old, written(path, After=4, Changed=20, Fresh=5, Kept=1))
    for names, word in zip(change, ("Fresh", "Dropped"), strict=True):
        assert len(names) == 1 and word in names[0]
    shortened = suite_change(path, old, written(path, Kept=1))
    assert (shortened.added, len(shortened.removed)) == ((), 3)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("from a", "# Copyright 2024\nfrom a", SuiteChange()),
        ("from a", '"""Tests of a."""\nimport os\nfrom a', SuiteChange()),
        ("f, g", "(\n    f,\n    g,\n    h,\n)", SuiteChange()),
        ("f('a', 1)", 'f(\n        "a",\n        1,\n    )', SuiteChange()),
        ("    assert g()\n", "", SuiteChange()),
        ("    2,\n", "", SuiteChange()),
        ("    2,\n", "    2,\n    3,\n", SuiteChange()),
        ("assert g()", "assert not g()", SuiteChange()),
        ("def test_f", "@pytest.mark.skip(reason='slow')\ndef test_f", SuiteChange(removed=("test_f",))),
        (PYTHON[PYTHON.index("def") :], "# def test_f():\n#     assert g()\n", SuiteChange(removed=("test_f",))),
        (PYTHON, "", SuiteChange(removed=("test_f",))),
    ],
)
def test_what_counts_as_a_change_to_a_test(old, new, expected):
    assert suite_change("tests/test_a.py", PYTHON.encode(), PYTHON.replace(old, new).encode()) == expected


def test_a_test_that_is_switched_off_is_removed_and_one_switched_on_is_not_new():
    off = PYTHON.replace("def test_f", "@pytest.mark.xfail\ndef test_f")
    assert suite_change("test_a.py", off.encode(), PYTHON.encode()) == SuiteChange()
    on = written("a.spec.ts", One=1)
    assert suite_change("a.spec.ts", on, on.replace(b"it(", b"it.skip(")) == SuiteChange(removed=("does One",))


NOT_TEST_CODE = """tests/go.mod tests/requirements.txt benchmarks/results.csv benchmarks/test_speed.py tests/Makefile
    tests/conftest.py tests/helpers.js tests/fixtures/test_a.py tests/testdata/a_test.go tests/README.md tests/a.json
    tests/run_tests.sh tests/jest.config.js src/a.stories.tsx src/__snapshots__/a.test.js.snap vendor/a/a_test.go
    spec/spec_helper.rb tests/build.gradle.kts src/a.py docs/test_a.py tests/e2e/cluster.go src/test/TestUtils.java"""


@pytest.mark.parametrize("path", NOT_TEST_CODE.split())
def test_only_test_code_holds_tests(path):
    assert suite_change(path, b"a = 1\n", b"a = 1\nassert(b)\n") == SuiteChange()


def test_code_in_a_test_folder_is_a_test_only_if_it_checks_something():
    assert suite_change("tests/server.c", b"", b"int port = 80;\n") == SuiteChange()
    assert suite_change("tests/parse.js", b"", b"assert.ok(parse(1))\n").added == ("parse.js",)
    assert suite_change("tests/data/test1300", None, b"<a>\n").added == ("test1300",)
    assert suite_change("t/parse.t", b"ok 1;\n", None).removed == ("parse.t",)


def test_product_code_holds_tests_only_where_its_language_runs_them():
    assert suite_change("src/db.py", b"", b"def test_connection():\n    assert up()\n") == SuiteChange()
    assert suite_change("src/a.js", b"", b"test('a', () => {})\n") == SuiteChange()
    assert suite_change("a_test.go", b"", b"func BenchmarkA(b *testing.B) {\n\tf()\n}\n") == SuiteChange()
    assert suite_change("src/a.py", b"", b'def f():\n    """\n    >>> f()\n    1\n    """\n').added == ("doctests",)


def test_a_test_that_moves_to_another_file_is_neither_added_nor_removed():
    path, other = "tests/test_a.py", "tests/test_b.py"
    split = [(path, written(path, One=1, Two=2), written(path, One=1)), (other, None, written(path, Two=2))]
    assert suite_changes(split) == {}
    split[1] = (other, None, written(path, Two=3))
    assert suite_changes(split) == {other: SuiteChange(added=("test_Two",))}


@pytest.mark.parametrize("path", ["src/a.rs", "src/a.zig", "src/a.ts"])
@pytest.mark.parametrize("tests", [{"A": 1}, {"A": 2, "B": 3}])
def test_product_code_is_the_same_whatever_its_inline_tests(path, tests):
    content = written(path, **tests)
    in_tests = {number for test in inline_tests(path, content) for number in test}
    kept = [line for number, line in enumerate(content.decode().splitlines()) if number not in in_tests]
    assert kept == FRAMEWORKS[path][0].splitlines()[:1]


def test_a_test_that_is_renamed_and_edited_is_not_lost():
    body = "    headers = Headers([('a', 'b')])\n    headers.update(extra)\n    assert headers.getlist('a') == ['b']\n"
    other = "def test_cookie():\n    assert parse_cookie('a=b')['a'] == 'b'\n"
    old = f"def test_header_update():\n{body}{other}"
    new = f"def test_update_keeps_values():\n{body.replace('extra', 'more')}    assert len(headers) == 1\n{other}"
    assert suite_change("tests/test_a.py", old.encode(), new.encode()) == SuiteChange()
    unrelated = f"def test_range():\n    assert Range(0, 5).length == 5\n{other}"
    assert suite_change("tests/test_a.py", old.encode(), unrelated.encode()).removed == ("test_header_update",)
