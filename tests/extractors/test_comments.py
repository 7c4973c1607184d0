import pytest

from bugrank.extractors.comments import is_code, read_code
from bugrank.extractors.endings import dialect_of

TEXTS = [
    ("a.c", 'f("a  //b"); // c\n/* d\n e */ *p = 0;\n# define X 1', ['f("a  //b");', "", "*p=0;", "#define X 1"]),
    ("a.py", 'def f():\n    r"""Doc.\n\n    More."""\n    #todo\n    g("#")', ["def f():", "", "", "", "", 'g("#")']),
    ("a.py", 'run(\n    # why\n    """a\n    # b\n"""\n)', ["run(", "", '"""a', "    # b", '"""', ")"]),
    ("a.js", "s = `a\n// b\n`; r = /'/ // c", ["s=`a", "// b", "`;r=/'/"]),
    ("a.sh", "echo $# ${#a} # c", ["echo $# ${#a}"]),
    ("a.rs", "fn f<'a>(x: &'a str) {} // it's\n#[test]", ["fn f<'a>(x:&'a str){}", "#[test]"]),
    ("a.go", "//go:build linux\n// c\nx := `\\`", ["//go:build linux", "", "x:=`\\`"]),
]


@pytest.mark.parametrize(("path", "text", "code"), TEXTS)
def test_comments_and_spaces_go_and_strings_stay(path, text, code):
    assert [line.decode() for line in read_code(text.encode(), dialect_of(path)).lines] == code


@pytest.mark.parametrize(("path", "text", "code"), TEXTS)
def test_reading_can_go_on_from_any_line(path, text, code):
    dialect, lines = dialect_of(path), text.encode().split(b"\n")
    whole = read_code(text.encode(), dialect)
    for start in range(1, len(lines)):
        rest = read_code(b"\n".join(lines[start:]), dialect, whole.open_after[start - 1])
        assert (rest.lines, rest.open_after) == (whole.lines[start:], whole.open_after[start:])


def test_a_line_by_itself():
    lines = [b" * more", b" */", b"*end = 0;", b"# define X 1", b"", b"// x"]
    assert [is_code(line, dialect_of("a.c")) for line in lines] == [False, False, True, True, False, False]
