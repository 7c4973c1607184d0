"""White space is a change only where it has a meaning."""

import pytest

from bugrank.extractors.comments import read_code
from bugrank.extractors.endings import dialect_of
from support.changing import reviewed

LAYOUT = [
    ("a.py", "x=1\n", "\ufeffx = 1  \r\n\r\n"),
    ("a.py", "if a:\n  b()\nc()\n", "if a:\n\tb()\n\nc()"),
    ("a.py", "f(a, b)\n", "f(\n    a,\n        b\n)\n"),
    (
        "a.py",
        'def f():\n  """One.\n  Two."""\n  # it\'s (so\n  g()\n',
        'def f():\n    """One.\n    Two."""\n#it\'s (so\n    g()\n',
    ),
    ("a.c", "if(a){b();} // don't\n", "if (a)\n{\n\tb();\n}  //  don't\n"),
    ("a.java", "int\nf() { /* a\n b */ }", "int f() { /* a b */ }"),
    ("a.go", "f(a,\nb)\nx:=1\n", "f(a, b)\n\n\tx := 1\n"),
    ("a.rs", "fn f<'a>(x:&'a str){}", "fn f<'a>(x: &'a str) {\n}"),
    ("a.sh", "if a; then\necho 'a  b'\nfi\n", "if a;  then\n  echo 'a  b'\nfi\n"),
    ("a.js", "r=/'a b/; x=a/b\n", "r = /'a b/;\nx = a / b\n"),
    ("a.hs", "f = 1\n", "f = 1 \n\n"),
]
MEANING = [
    ("a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n"),
    ("a.py", "for a in b:\n  if c:\n    d()\n  else:\n    e()\n", "for a in b:\n  if c:\n    d()\nelse:\n    e()\n"),
    ("a.py", "s = 'a b'\n", "s = 'ab'\n"),
    ("a.py", 's = """\n  a\n"""\n', 's = """\n    a\n"""\n'),
    ("a.py", "return x\n", "returnx\n"),
    ("a.py", "# off\nrun()\n", "# off run()\n"),
    ("a.c", "// off\nrun();\n", "// off run();\n"),
    ("a.c", "#define A 1\n+2\n", "#define A 1 +2\n"),
    ("a.c", "#define A(x) 1\n", "#define A (x) 1\n"),
    ("a.c", "a - -b;", "a--b;"),
    ("a.c", "c = ' ';", "c = '\t';"),
    ("a.js", "return x", "return\nx"),
    ("a.js", "s = `a\n b`", "s = `a\nb`"),
    ("a.js", "s.split(/a b/)", "s.split(/a  b/)"),
    ("a.rb", "s = <<EOS\n a\nEOS\n", "s = <<EOS\n  a\nEOS\n"),
    ("a.sh", "rm -rf /tmp/x\n", "rm -rf / tmp/x\n"),
    ("a.hs", "f = do\n  a\n  b\n", "f = do\n  a\n   b\n"),
    ("a.sql", "-- off\n(select 1)", "-- off (select 1)"),
]


def changed_cases(repo, cases):
    """Review all cases as one change, each in a folder of its own."""
    by_path = {f"src/case_{number}/{case[0]}": case for number, case in enumerate(cases)}
    old, new = ({path: case[side] for path, case in by_path.items()} for side in (1, 2))
    changed = {place["path"] for place in reviewed(repo, old, new)["places"]}
    return [case for path, case in by_path.items() if path in changed]


def test_layout_alone_is_no_change(repo):
    assert changed_cases(repo, LAYOUT) == []


def test_white_space_with_a_meaning_is_a_change(repo):
    assert changed_cases(repo, MEANING) == MEANING


@pytest.mark.parametrize("opening", [b'"\\', b"/* ", b"'''", b"`", b"=/[", b"\xff("])
def test_unclosed_and_undecodable_text_is_read(opening):
    assert len(read_code(opening * 20_001 + b"x\ny", dialect_of("a.js")).lines) == 2
