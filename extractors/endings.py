"""The table of languages: what a file's ending says about how it is written."""

import re
from functools import cache
from typing import Literal, NamedTuple

# What white space can mean. free: a line break ends only a comment or a directive. lines: it may end a statement.
# nesting: the depth of a statement is code. columns: by rules that only the language's parser knows. words: a shell.
# lists: any white space ends a word, as in Lisp.
Layout = Literal["free", "lines", "nesting", "columns", "words", "lists"]


class Dialect(NamedTuple):
    endings: str
    comments: str  # how they start; comments.py knows how they end
    strings: str  # likewise. A quote and "..." may span lines; 'c' is one character; /re/ is a pattern.
    layout: Layout
    parser: str = ""  # a key of code/languages.py
    family: str = ""  # shared by dialects that can test one another
    is_source: bool = True
    extras: str = ""  # further forms, from comments.py. Sign-offs hash by `comments` and `strings`, so add only here.


_C, _QUOTES = "// /*", "\" '"
_LONG_QUOTES, _TRIPLE = "\"... '...", '""" ' + _QUOTES
_PYTHON, _SCRIPT, _RUBY = "''' " + _TRIPLE, "` /re/ " + _QUOTES, "/re/ \"... '"

NOTEBOOK = Dialect("ipynb", "#", _PYTHON, "nesting", "python", "py", extras="magic")  # see notebooks.py
DIALECTS = (
    Dialect("c h", _C, _QUOTES, "free", "c", "c", extras="cpp"),
    Dialect(
        "cc cpp cxx hh hpp hxx ipp tpp inl c++ h++ cppm ixx tcc cu cuh ino",
        _C,
        _QUOTES,
        "free",
        "cpp",
        "c",
        extras="cpp",
    ),
    Dialect("m mm", _C, _QUOTES, "free", family="c"),
    Dialect("cs", _C, _TRIPLE, "free", "csharp", extras="csharp"),
    Dialect("csx", _C, _TRIPLE, "free", "csharp", is_source=False),
    Dialect("go", _C, "`raw " + _QUOTES, "lines", "go"),
    Dialect("java", _C, _TRIPLE, "free", "java", "java"),
    Dialect("kt kts", _C, _TRIPLE, "lines", "kotlin", "java"),
    Dialect("scala sc", _C, '""" " \'c\'', "columns", "scala", "java"),
    Dialect("sbt", _C, '""" " \'c\'', "columns", "scala", is_source=False),
    Dialect("groovy", _C, "/re/ " + _PYTHON, "lines", family="java"),
    Dialect("js jsx mjs cjs es6", _C, _SCRIPT, "lines", "javascript", "js", extras="script"),
    Dialect("ts mts cts", _C, _SCRIPT, "lines", "typescript", "js", extras="script"),
    Dialect("tsx", _C, _SCRIPT, "lines", "tsx", "js", extras="script"),
    Dialect("vue svelte astro", _C + " <!--", _SCRIPT, "lines", "javascript", "js", extras="script"),
    Dialect("php", _C + " #", _LONG_QUOTES, "free", "php", extras="php heredoc"),
    Dialect("phtml", _C + " #", _QUOTES, "lines", "php", is_source=False),
    Dialect("py pyw", "#", _PYTHON, "nesting", "python", "py"),
    NOTEBOOK,
    Dialect("pyi", "#", _PYTHON, "nesting", "python", "py", is_source=False),
    Dialect("pyx pxd pxi", "#", _PYTHON, "nesting", family="py"),
    Dialect("gd mojo", "#", _PYTHON, "nesting"),
    Dialect("rb", "#", _RUBY, "lines", "ruby", extras="ruby heredoc"),
    Dialect("rake gemspec ru", "#", _RUBY, "lines", "ruby", is_source=False),
    Dialect("rs", _C, "\"... 'c'", "free", "rust", extras="rust"),
    Dialect("swift", _C, _TRIPLE, "lines", "swift"),
    Dialect("dart", _C, _PYTHON, "free"),
    Dialect("sol zig", _C, _QUOTES, "free"),
    Dialect("sh bash zsh fish", "#", _LONG_QUOTES, "words", extras="shell heredoc"),
    Dialect("ps1 psm1", "#", _LONG_QUOTES, "words", extras="powershell"),
    Dialect("tcl", "#", _LONG_QUOTES, "words"),
    Dialect("bat", "", '"', "words"),
    Dialect("cr", "#", _RUBY, "lines", extras="heredoc"),
    # A lone quote, as in s/"//, is too common here to let a string run past its line.
    Dialect("pl pm awk raku", "#", "/re/ " + _QUOTES, "columns", extras="perl heredoc"),
    Dialect("ex exs", "#", _TRIPLE, "lines", family="ex", extras="elixir"),
    Dialect("r nix", "#", _TRIPLE, "lines"),
    Dialect("jl", "#", _TRIPLE, "lines", extras="julia"),
    Dialect("tf", _C + " #", _QUOTES, "lines", extras="heredoc"),
    Dialect("coffee nim", "#", _TRIPLE, "columns"),
    Dialect("cmake yaml yml mk", "#", _QUOTES, "columns", is_source=False),
    Dialect("css scss", _C, _QUOTES, "lines", is_source=False),
    Dialect("lua", "--", _QUOTES, "lines", extras="lua"),
    Dialect("ada adb ads vhd vhdl", "--", _QUOTES, "lines"),
    Dialect("sql", "-- /*", _LONG_QUOTES, "lines"),
    Dialect("hs elm purs agda idr lean", "--", "\" 'c'", "columns", extras="haskell"),
    Dialect("fs fsi fsx", "//", '""" " \'c\'', "columns"),
    Dialect("cbl cob f f77 for lhs", "", _QUOTES, "columns"),
    Dialect("clj cljs cljc el lisp scm rkt fnl", ";", '"...', "lists"),
    Dialect("asm", ";", '"...', "lines"),
    Dialect("erl hrl", "%", _QUOTES, "lines", extras="erlang"),
    Dialect("f90 f95 f03 f08", "!", _QUOTES, "lines"),
    Dialect("vb vba bas", "'", '"', "lines"),
    Dialect("vbs", "'", '"', "lines", is_source=False),
    Dialect(
        "abap apex cairo cfc cfm cl cls cshtml d dpr e gleam glsl hack hlsl inc jsp l metal ml mli mll mly move "
        "odin pas pony pp qml razor re res rexx s sas sml st sv svh v vala wgsl y yy",
        _C + " #_",
        _TRIPLE,
        "lines",
        extras="url",
    ),
)
# "#_" is "#" before a space or "!": alone it also starts directives and attributes.
UNKNOWN = Dialect("", _C + " #_", _QUOTES, "columns", is_source=False)
_BY_ENDING = {ending: dialect for dialect in DIALECTS for ending in dialect.endings.split()}


_SHEBANG = re.compile(rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:(?:-\S+|\w+=\S*)[ \t]+)*(?:\S*/)?)?([a-z][a-z-]*)")
_INTERPRETERS = {
    "sh": "sh bash dash ash ksh zsh csh tcsh fish nix-shell openrc-run expect",
    "ps1": "pwsh",
    "tcl": "tclsh wish",
    "py": "python pypy uv",
    "rb": "ruby jruby",
    "js": "node nodejs",
    "ts": "deno bun tsx ts-node",
    "pl": "perl",
    "awk": "awk gawk",
    "ex": "elixir",
    "jl": "julia",
    "erl": "escript",
    **{name: name for name in ("php", "lua", "groovy", "swift")},
}
_BY_INTERPRETER = {
    name.encode(): _BY_ENDING[ending] for ending, names in _INTERPRETERS.items() for name in names.split()
}
# These say nothing of a script's language. Digits are the end of a version, as in deploy-1.2.
_SCRIPT_ENDINGS = re.compile(r"\d*|f?cgi|command|ksh|csh|run")


def ending_of(path: str) -> str:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def dialect_of(path: str) -> Dialect:
    return _BY_ENDING.get(ending_of(path), UNKNOWN)


def may_be_script(path: str) -> bool:
    """Whether only its first line can tell if the file is source code."""
    return bool(_SCRIPT_ENDINGS.fullmatch(ending_of(path)))


def script_dialect(content: bytes) -> Dialect:
    """Give the dialect that a shebang names."""
    found = _SHEBANG.match(content)
    return _BY_INTERPRETER.get(found[1], UNKNOWN) if found else UNKNOWN


@cache
def dialect_number(dialect: Dialect) -> int:
    """Give the number of the first dialect that is read by the same rules."""
    rules = [each._replace(endings="", parser="", is_source=True) for each in (*DIALECTS, UNKNOWN, dialect)]
    return rules.index(rules[-1])


def is_source(path: str) -> bool:
    return dialect_of(path).is_source


def family_of(path: str) -> str:
    return dialect_of(path).family or ending_of(path)
