"""How comments and strings are written, as patterns. A dialect names the ones that it has."""

import re
from functools import cache
from typing import NamedTuple

from .endings import Dialect

# Sign-offs hash by these two tables, so they must not change.
_COMMENTS = {
    "/*": r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?",
    "<!--": r"<!--.*?(?:-->|\Z)",
    "//": r"//(?!go:)[^\n]*",
    "#": r"\#(?<![${]\#)(?![{\[])[^\n]*",
    "#_": r"\#[ !][^\n]*",
}
# An unclosed quote runs to the end of its line or of the text, so that nothing is searched twice.
_STRINGS = {
    '"""': r'"""(?:[^"\\]++|\\.?|"(?!""))*+(?:""")?',
    "'''": r"'''(?:[^'\\]++|\\.?|'(?!''))*+(?:''')?",
    '"': r'"(?:[^"\\\n]++|\\[^\n]?)*+"?',
    "'": r"'(?:[^'\\\n]++|\\[^\n]?)*+'?",
    '"...': r'"(?:[^"\\]++|\\.?)*+"?',
    "'...": r"'(?:[^'\\]++|\\.?)*+'?",
    "'c'": r"'(?:\\[^\n]|[^'\\\n])'",
    "`": r"`(?:[^`\\]++|\\.?)*+`?",
    "`raw": r"`[^`]*+`?",
    "/re/": r"/(?:(?<=[(=,:~!&|?]/)|(?<=[(=,:~!&|?] /)|(?<=return /)|(?<=when /)|(?<=if /))(?:[^/\\\n]|\\[^\n])*+/?",
}


class _Extra(NamedTuple):
    """A further form. Its pattern starts with a plain character, which keeps the search quick."""

    pattern: str
    marks: str = ""  # how it starts, if it is a comment or documentation
    replaces: str = ""  # a key of the tables above


_LINE = r"[^\n]*"
_URL = _Extra(rf"//(?<![a-z]://)(?<![a-z]:///)(?<!\\//){_LINE}", replaces="//")
_SHELL_COMMENT = _Extra(rf"\#(?<![^\s;(]\#)(?!![ \t]*/){_LINE}", replaces="#")
_UNTIL_PHP_TAG = r"(?:[^\n<?]++|(?!<\?|\?>)[<?])*+"
_DOC_TEXT = "(?:{}|{})".format(_STRINGS['"""'], _STRINGS['"'])
_TAG = r"(?:[A-Z_][A-Z_\d]+|eo[fst]|end)"
_EXTRAS = {
    "url": [_URL],
    "script": [
        _URL,
        _Extra(r"/\*(?:(?<![\w*/]/\*)|(?=[^\n]*\*/))(?:[^*]++|\*(?!/))*+(?:\*/)?", replaces="/*"),  # not as in src/*
        _Extra(r""">(?<=[\w"'}]>)(?=[^<>{}\n]*?/[/*])[^<>{}\n]*+(?=[<{])"""),  # the text of a JSX element
        _Extra(r"'(?<=[a-zA-Z]')(?=(?:[stdm]|re|ll|ve)\b)"),  # an apostrophe in such text
        _Extra(r"`(?:[^`\\$]++|\\.?|\$(?:\{[^`}\n]*+(?:`[^`\n]*+`[^`}\n]*+)++\})?)*+`?", replaces="`"),
    ],
    "cpp": [_Extra(r'R"(?<![^\WuUL8]R")(?:\(.*?(?:\)"|\Z)|\w+\(.*?(?:\)\w+"|\Z))')],
    "csharp": [_Extra(r'@\$?"(?:[^"]++|"")*+"?')],
    "rust": [
        _Extra(r'\#!?\[doc ?= ?(?:r\#".*?(?:"\#|\Z)|r"[^"]*+"?|"(?:[^"\\]++|\\.?)*+"?)\]?', "#[ #!["),
        _Extra(r'r\#+".*?(?:"\#+|\Z)'),
        _Extra(r'r"(?<![^\Wb]r")[^"]*+"?'),
    ],
    "php": [
        _Extra(rf"//(?<![a-z]://){_UNTIL_PHP_TAG}", replaces="//"),
        _Extra(rf"\#(?!\[){_UNTIL_PHP_TAG}", replaces="#"),
    ],
    # The lexer can go on from any line, and so cannot know the tag. Any line with a lone tag ends the text.
    "heredoc": [_Extra(rf"""<<(?:<? ?["']|[-~<]["']?)?\\?{_TAG}\b.*?(?:\n[ \t]*{_TAG}(?=[;,)]*\r?\n)|\Z)""")],
    "shell": [
        _SHELL_COMMENT,
        _Extra(rf"<<-? {_TAG}\b(?! ?\)).*?(?:\n[ \t]*{_TAG}(?=[;,)]*\r?\n)|\Z)"),
        _Extra(r"\\[^\r\n]"),
        _Extra(r"'[^']*+'?", replaces="'..."),
    ],
    "powershell": [
        _Extra(r"<\#.*?(?:\#>|\Z)", "<#"),
        _SHELL_COMMENT,
        _Extra(r'"(?:[^"`]++|`.?)*+"?', replaces='"...'),
        _Extra(r"'[^']*+'?", replaces="'..."),
    ],
    "magic": [_Extra(rf"{sign}(?<=\n.)(?![ =]){_LINE}") for sign in "!%"],  # a notebook's shell commands
    "ruby": [_Extra(rf"=begin(?<=\n=begin).*?(?:\n=end{_LINE}|\Z)", "=begin")],
    "perl": [_Extra(rf"=(?<=\n=)(?:pod|head\d|over|item|begin|for|encoding)\b.*?(?:\n=cut{_LINE}|\Z)", "=")],
    "elixir": [_Extra(rf"@(?:module|type|short)?doc (?:~[sS])?(?:{_DOC_TEXT}|false\b)", "@")],
    "erlang": [_Extra(rf"-(?:module)?doc ?\(?(?:{_DOC_TEXT}|false\b)\)?\.?", "-")],
    "julia": [_Extra(r"\#=.*?(?:=\#|\Z)")],
    "lua": [_Extra(r"--\[\[.*?(?:\]\]|\Z)"), _Extra(r"\[\[.*?(?:\]\]|\Z)")],
    "haskell": [_Extra(r"\{-(?!\#).*?(?:-\}|\Z)", "{-")],
}

# What can be open at the end of a line: a text that opens it again, and how a literal of that kind starts.
OPEN_COMMENTS = {
    b"/*": rb"/\*",
    b"<!--": rb"<!--",
    b'"""': rb'"""',
    b"'''": rb"'''",
    b'"': rb'"',
    b'#[doc=r#"': rb'#!?\[doc ?= ?r#"',
    b'#[doc=r"': rb'#!?\[doc ?= ?r"',
    b'#[doc="': rb"#!?\[doc",
    b"<#": rb"<#",
    b"=begin": rb"=",
    b'@doc """': rb"@",
    b"--[[": rb"--",
    b'-doc """': rb"-",
    b"#=": rb"#=",
    b"{-": rb"\{-",
}
OPEN_STRINGS = {
    **{b"=" + start: re.escape(start) for start in (b'"""', b"'''", b"`", b'"', b"'", b'R"(', b'r"', b"[[")},
    b'=R"x(': rb'R"',
    b'=r#"': rb"r#",
    b'=@"': rb"@",
    b"=<<EOF": rb"<<",
}


class Lexer(NamedTuple):
    literal: re.Pattern[bytes]
    comment_marks: tuple[bytes, ...]


@cache
def lexer_of(dialect: Dialect) -> Lexer:
    extras = [extra for name in dialect.extras.split() for extra in _EXTRAS[name]]
    marks = dialect.comments.split()
    usual = {mark: _COMMENTS.get(mark, re.escape(mark) + _LINE) for mark in marks}
    usual |= {quote: _STRINGS[quote] for quote in dialect.strings.split()}
    usual |= {extra.replaces: extra.pattern for extra in extras if extra.replaces}
    patterns = [*(extra.pattern for extra in extras if not extra.replaces), *usual.values()]
    marks = [*(mark.rstrip("_") for mark in marks), *(mark for extra in extras for mark in extra.marks.split())]
    return Lexer(re.compile(f"({'|'.join(patterns)})".encode(), re.S), tuple(map(str.encode, marks)))
