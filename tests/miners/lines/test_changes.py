"""The rule for changed code: what is form, and what is logic."""

import pytest

from support.edits import judge_edits
from support.repos import Repo

CHECKS = "    check_owner(user, account)\n    check_limit(user, amount)\n    check_fraud(user, amount)\n"
CHARGE = "    receipt = charge(account, amount)\n    send_receipt(user, receipt)\n    notify(user)\n    audit(user)\n"
PAY = "def pay(user, account, amount):\n"
GRANT = "        grant_access(user)\n        log_success(user)\n        open_session(user)\n"
DENY = "        deny_access(user)\n        log_failure(user)\n        close_session(user)\n"


def python(name, indent=""):
    text = f"@cached\ndef {name}(items):\n    total = 0\n"
    text += f"    for item in items:\n        total += item.{name}\n    return total\n\n"
    return "".join(indent + line for line in text.splitlines(keepends=True))


def method(name):
    return python(name, "    ")


def c(name):
    body = f"\tif (!count)\n\t\tgoto out;\n\tadd_{name}(count);\nout:\n\treturn 0;\n"
    return f"static int\n{name}(int count)\n{{\n{body}}}\n\n"


def java(name):
    body = f"        check(count);\n        return {name} + count;\n"
    return f"    @Override\n    public int {name}(int count) {{\n{body}    }}\n\n"


def script(name):
    return f"export const {name} = (items) => {{\n  check(items)\n  return items.map((item) => item.{name})\n}}\n\n"


def go(name):
    return f"func (s *Shop) {name}() error {{\n\tif s.{name} == nil {{\n\t\treturn nil\n\t}}\n\treturn s.run()\n}}\n\n"


def ruby(name):
    return f"  def {name}(items)\n    check(items)\n    items.sum(&:{name})\n  end\n\n"


def reordered(path, write, start="", end=""):
    return path, *(start + "".join(map(write, names.split())) + end for names in ("net tax fee", "fee net tax"))


FORM = {
    "python functions": reordered("a.py", python),
    "python methods": reordered("a.py", method, "class Shop:\n"),
    "c functions": reordered("a.c", c),
    "c++ functions in a namespace": reordered("a.cc", c, "namespace shop {\n", "}\n"),
    "java methods": reordered("A.java", java, "class A {\n", "}\n"),
    "arrow functions": reordered("a.ts", script),
    "go methods": reordered("a.go", go, "package a\n\n"),
    "ruby methods": reordered("a.rb", ruby, "class A\n", "end\n"),
    "a function passes a statement": (
        "a.py",
        "limit = load(10)\n" + python("net"),
        python("net") + "limit = load(10)\n",
    ),
    "a function with its directives": (
        "a.c",
        f"#ifdef TAX\n{c('tax')}#endif\n{c('net')}{c('fee')}",
        f"{c('net')}{c('fee')}#ifdef TAX\n{c('tax')}#endif\n",
    ),
    "python imports": (
        "a.py",
        "import sys\nimport os\nfrom a import c, b\n",
        "import os\nimport sys\n\nfrom a import b, c\n",
    ),
    "split imports": ("a.py", "from a import b, c\n\nb(c)\n", "from a import b\nfrom a import c\n\nb(c)\n"),
    "listed imports": ("a.py", "from a import (\n    c,\n    b,\n)\n", "from a import (\n    b,\n    c,\n)\n"),
    "includes": ("a.c", '#include "b.h"\n#include "a.h"\nint a;\n', '#include "a.h"\n#include "b.h"\nint a;\n'),
    "java imports": ("A.java", "import b.B;\nimport a.A;\nclass C {}\n", "import a.A;\nimport b.B;\nclass C {}\n"),
    "go imports": ("a.go", 'package a\nimport (\n\t"os"\n\t"fmt"\n)\n', 'package a\nimport (\n\t"fmt"\n\t"os"\n)\n'),
    "rust imports": ("a.rs", "use b::{y, x};\nuse a::z;\n", "use a::z;\nuse b::{x, y};\n"),
    "script imports": (
        "a.ts",
        "import {y, x} from 'b'\nimport z from 'a'\n",
        'import z from "a";\nimport { x, y } from "b";\n',
    ),
    "marks of types": (
        "a.ts",
        "import {A, b} from 'a'\nimport {C} from 'c'\n",
        "import {type A, b} from 'a'\nimport type {C} from 'c'\n",
    ),
    "typescript generics": ("a.ts", "type A<T, U = B<T>> = T | U\n", "type A<\n  T,\n  U = B<T>,\n> =\n  | T\n  | U\n"),
    "rust generics": ("a.rs", "fn f<T>(a: A<B<T>>) {}\n", "fn f<T>(\n    a: A<\n        B<T>,\n    >,\n) {}\n"),
    "a pattern in brackets": (
        "a.py",
        "match a:\n  case 1 | 2:\n    b()\n",
        "match a:\n  case (\n    1 | 2\n  ):\n    b()\n",
    ),
    "python quotes": ("a.py", "x = {'a': u'it\\'s', 'b': 0XFF}\n", 'x = {"a": "it\'s", "b": 0xFF}\n'),
    "python brackets": (
        "a.py",
        "x = a and \\\n    b\nif (x):\n    f(a, b)\n",
        "x = (\n    a\n    and b\n)\nif x:\n    f(\n        a,\n        b,\n    )\n",
    ),
    "python's width": ("a.py", "def f():\n  if a:\n    b()\n  c()\n", "def f():\n    if a:\n        b()\n    c()\n"),
    "a body on its head's line": ("a.py", "if a: b(); c()\nd()\n", "if a:\n    b()\n    c()\nd()\n"),
    "prettier": ("a.js", "const f = x => ({'a': 1})\nf('b')\n", 'const f = (x) => ({\n  a: 1,\n});\nf("b");\n'),
    "rustfmt": (
        "a.rs",
        "fn f() { match a { A => { g(1) } B => h(2) } }\n",
        "fn f() {\n    match a {\n        A => g(1),\n        B => h(2),\n    }\n}\n",
    ),
    "gofmt": (
        "a.go",
        "package a\nfunc f() {\n\tif (a) { g(); }\n}\n",
        "package a\n\nfunc f() {\n\tif a {\n\t\tg()\n\t}\n}\n",
    ),
    "clang-format": (
        "a.c",
        'int f(void)\n{\n\treturn g("a b");\n}\n',
        'int f(void) {\n  return g("a "\n           "b");\n}\n',
    ),
    "shell indentation": ("a.sh", "if a; then\nrm  -f b\nfi\n", "if a; then\n  rm -f b # why\nfi\n"),
    "own version": ("a.py", '__version__ = "1.0.0"\nrun()\n', '__version__ = "1.1.0"\nrun()\n'),
    "named version": (
        "curlver.h",
        '#define LIBCURL_VERSION "8.1.0"\nint a;\n',
        '#define LIBCURL_VERSION "8.2.0"\nint a;\n',
    ),
    "elixir docs": ("a.ex", "def f(a), do: a\n", '@doc """\nGives a.\n\n    f(1)\n"""\ndef f(a), do: a\n'),
    "elixir module docs": (
        "a.ex",
        'defmodule A do\n  @moduledoc "Old"\nend\n',
        'defmodule A do\n  @moduledoc ~S"""\n  New\n  """\nend\n',
    ),
    "rust docs": ("a.rs", "fn f() {}\n", '#[doc = "Does it."]\nfn f() {}\n'),
    "clojure docs": ("a.clj", "(defn f\n  [a] a)\n", '(defn f\n  "Gives a,\n  as it is."\n  [a] a)\n'),
    "julia docs": ("a.jl", "f(a) = a\n", '"""\n    f(a)\n\nGives a.\n"""\nf(a) = a\n'),
    "a docstring in plain quotes": ("a.py", "def f():\n    g()\n", "def f():\n    'Does it.'\n    g()\n"),
    "perl docs": ("a.pm", "use a;\n", "use a;\n\n=head1 NAME\n\nA thing\n\n=cut\n"),
}

# Each with a line that must be among the changed ones.
LOGIC = {
    "checks after the charge": ("a.py", PAY + CHECKS + CHARGE, PAY + CHARGE + CHECKS, "check_limit(user, amount)"),
    "swapped branches": (
        "a.py",
        *(f"def f(user):\n    if user.ok:\n{one}    else:\n{other}" for one, other in ((GRANT, DENY), (DENY, GRANT))),
        None,
    ),
    "top-level statements": ("a.py", *(text.replace("    ", "") for text in (CHECKS + CHARGE, CHARGE + CHECKS)), None),
    "top-level variables": (
        "a.py",
        "total = load(1)\ndouble = total * 2\n",
        "double = total * 2\ntotal = load(1)\n",
        None,
    ),
    "into another function": (
        "a.py",
        f"{PAY}{CHECKS}{CHARGE}def g():\n    pass\n",
        f"{PAY}{CHARGE}def g():\n    pass\n{CHECKS}",
        "check_limit(user, amount)",
    ),
    "swapped heads": (
        "a.py",
        f"{PAY}{CHECKS}def refund(user):\n{CHARGE}",
        f"def refund(user):\n{CHECKS}{PAY}{CHARGE}",
        None,
    ),
    "swapped decorators": (
        "a.py",
        f"@route('/')\n@login_required\n{PAY}{CHARGE}",
        f"@login_required\n@route('/')\n{PAY}{CHARGE}",
        None,
    ),
    "out of its block": ("a.py", "if a:\n    b()\n    charge()\n", "if a:\n    b()\ncharge()\n", "charge()"),
    "one block further out": (
        "a.py",
        "if a:\n if b:\n  if c:\n   d()\n  e()\n",
        "if a:\n if b:\n  if c:\n   d()\n e()\n",
        "e()",
    ),
    "out of its block, beside an edit": (
        "a.py",
        "x = 1\nif a:\n    b()\n    charge()\n",
        "x = 2\nif a:\n    b()\ncharge()\n",
        "charge()",
    ),
    "out of its block, with other quotes": (
        "a.py",
        "if a:\n    b('x')\n    c('y')\n",
        'if a:\n    b("x")\nc("y")\n',
        'c("y")',
    ),
    "out of its braces": (
        "a.c",
        "void f() {\n if (a) {\n  b();\n  charge(1);\n }\n}\n",
        "void f() {\n if (a) {\n  b();\n }\n charge(1);\n}\n",
        None,
    ),
    "swapped and rewrapped": (
        "a.c",
        "void f() {\n a(1, 2);\n check();\n}\n",
        "void f() {\n  check();\n  a(1,\n    2);\n}\n",
        None,
    ),
    "a method of another class": (
        "a.py",
        f"class A:\n    a = 1\n{method('net')}class B:\n    b = 1\n{method('tax')}{method('fee')}",
        f"class A:\n    a = 1\nclass B:\n    b = 1\n{method('tax')}{method('fee')}{method('net')}",
        None,
    ),
    "under a directive": (
        "a.c",
        f"{c('net')}#if A\n{c('tax')}{c('fee')}#endif\n",
        f"#if A\n{c('tax')}{c('fee')}{c('net')}#endif\n",
        None,
    ),
    "fields": (
        "a.c",
        "struct a {\n\tint first;\n\tlong second;\n};\n",
        "struct a {\n\tlong second;\n\tint first;\n};\n",
        None,
    ),
    "an import leaves its block": (
        "a.py",
        "if a:\n    import fast\n    import other\nrun()\n",
        "import fast\nif a:\n    import other\nrun()\n",
        None,
    ),
    "a space in a command": ("a.sh", "rm -rf /usr/lib/x\n", "rm -rf /usr /lib/x\n", "rm -rf /usr /lib/x"),
    "a space in an assignment": ("a.sh", "a=b\n", "a= b\n", "a= b"),
    "a command on two lines": ("a.sh", "rm -rf a \\\n  b\n", "rm -rf a\n  b\n", None),
    "a here document": ("a.sh", "cat <<EOF\n# a\nEOF\n", "cat <<EOF\n# b\nEOF\n", "# b"),
    "shell quotes": ("a.sh", 'echo "$a"\n', "echo '$a'\n", None),
    "php quotes": ("a.php", '<?php\necho "$a";\n', "<?php\necho '$a';\n", None),
    "ruby quotes": ("a.rb", 'puts "#{a}"\n', "puts '#{a}'\n", None),
    "c quotes": ("a.c", "int a = f('x');\n", 'int a = f("x");\n', None),
    "jsx text": ("a.jsx", *(f"const a = <p>See https://a.example {{{name}}}</p>\n" for name in ("one", "two")), None),
    "a tuple of one": ("a.py", "x = (\n    1,\n)\n", "x = (\n    1\n)\n", None),
    "a rust tuple of one": ("a.rs", "fn f() { g((1,)) }\n", "fn f() { g((1)) }\n", None),
    "a lost comma": ("a.py", "x = [\n    'a',\n    'b',\n]\n", "x = [\n    'a'\n    'b',\n]\n", None),
    "precedence": ("a.py", "x = (a + b) * c\n", "x = a + b * c\n", None),
    "a call": ("a.py", "x = f\n", "x = f()\n", "x = f()"),
    "an f-string": ("a.py", "x = '{a}'\n", "x = f'{a}'\n", None),
    "a space in a string": ("a.c", 'char *a = "x y";\n', 'char *a =\n  "xy";\n', None),
    "a break after return": ("a.js", "function f() {\n  return a\n}\n", "function f() {\n  return\n  a\n}\n", None),
    "a needed semicolon": ("a.js", "a = b;\n(c || d).e()\n", "a = b\n(c || d).e()\n", None),
    "an empty body": ("a.js", "while (a())\n  b()\n", "while (a());\n  b()\n", None),
    "a rust semicolon": ("a.rs", "fn f() {\n    g()\n}\n", "fn f() {\n    g();\n}\n", "g();"),
    "swapped arguments": ("a.go", "package a\nvar x = f(a, b)\n", "package a\nvar x = f(b, a)\n", None),
    "another's version": ("a.sh", 'OPENSSL_VERSION="1.1.1"\nbuild\n', 'OPENSSL_VERSION="3.0.0"\nbuild\n', None),
    "another's version, alone": ("deps.py", 'OPENSSL_VERSION = "1.1.1"\n', 'OPENSSL_VERSION = "3.0.0"\n', None),
    "haskell's columns": ("a.hs", "f = do\n  when a $ do\n    b\n    c\n", "f = do\n  when a $ do\n    b\n  c\n", "c"),
}

BETWEEN_FILES = [
    (
        {"a.py": "LIMIT = load_limit(10)\n" + python("net") + python("tax")},
        {"a.py": python("tax"), "b.py": "LIMIT = load_limit(10)\n" + python("net")},
    ),
    ({"a.c": c("net") + c("tax"), "b.c": c("fee")}, {"a.c": c("tax"), "b.c": c("fee") + c("net")}),
]
EXACT = [
    ("a.py", "name = 'x'\nb = f(1, 'y')\nc = 'z'\n", 'name = "x"\nb = f(\n    2,\n    "y",\n)\nc = "z"\n', ["2,"]),
    ("a.py", PAY + CHARGE, PAY + "    if amount:\n" + CHARGE.replace("    ", "        "), ["if amount:"]),
    (
        "a.py",
        python("net") + python("tax") + python("fee"),
        python("tax") + python("fee") + python("net").replace("+=", "-="),
        ["total -= item.net"],
    ),
]


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    in_one_file = FORM | LOGIC | dict(enumerate(EXACT))
    edits = {name: ({path: old}, {path: new}) for name, (path, old, new, *_) in in_one_file.items()}
    edits |= {("between", number): edit for number, edit in enumerate(BETWEEN_FILES)}
    return dict(zip(edits, judge_edits(Repo(tmp_path_factory.mktemp("edits") / "repo"), edits.values()), strict=True))


@pytest.mark.parametrize("name", [*FORM, *(("between", number) for number in range(len(BETWEEN_FILES)))], ids=str)
def test_form_is_no_change_and_keeps_the_authors(judged, name):
    assert judged[name] == ([], 0, 0)


@pytest.mark.parametrize("name", LOGIC)
def test_logic_is_a_change(judged, name):
    assert judged[name].is_change and LOGIC[name][-1] in (None, *judged[name].added)


def test_a_statement_that_moves_keeps_its_author(judged):
    assert judged["checks after the charge"].new_authors == judged["out of its block"].new_authors == 0


@pytest.mark.parametrize("number", range(len(EXACT)))
def test_beside_a_change_of_form_only_the_logic_counts(judged, number):
    assert judged[number].added == EXACT[number][-1]
