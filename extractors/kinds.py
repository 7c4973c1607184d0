"""What kind of line a line of code is, by its look alone. The lines are those of `read_code`."""

import re
from functools import cache

from .endings import Dialect


class Kind:
    """Plain numbers, since NumPy compares them several times faster than the members of an enum."""

    OTHER = 0
    END = 1  # of a block
    GOES_ON = 2  # the statement above, even at the same indentation
    IMPORT = 3
    ANNOTATION = 4  # it belongs to the definition below
    TYPE = 5  # the head of a class, a module or the like
    FUNCTION = 6
    SIGNATURE = 7  # the head of a function if it stands where one can, and else a call
    DECLARATION = 8  # of a variable or a constant
    LABEL = 9  # this and the rest may stand at any indentation
    IF_DIRECTIVE = 10
    ELSE_DIRECTIVE = 11
    END_DIRECTIVE = 12


_MODIFIERS = (
    r"(?:(?:export|default|declare|public|private|protected|internal|static|final|abstract|sealed|open|override|async"
    r"|unsafe|inline|suspend|data|partial|local|typedef|pub|readonly) "
    r"|pub\(\w+\)|(?:const|case) (?=fn |enum |class ))*+"
)
_NO_NAME = r"(?!(?:if|else|for|foreach|while|do|switch|case|catch|return|throw|new|await|yield|using|lock|with)\b)"
_TYPES = "class|struct|enum|union|interface|trait|module|mod|namespace|object|record|protocol|extension|defmodule|type"
_FUNCTIONS = "def[pn]?|defmacro|fn|fun|func|function|sub|proc"
_COMMON = {
    Kind.END: r"(?:\}[;,)]*|end)\Z",
    Kind.GOES_ON: r"[])}{]|where\b|(?:rescue|ensure)\b",
    Kind.IMPORT: (
        r"import(?:[ {*\"']|\(\Z)|from[ .][\w. ]*import\b|\#(?:include|import)\b"
        r"|(?:pub |pub\(\w+\))?(?:use [\w:\\]|mod \w+;)"
        r"|using (?:static )?[\w.]+;|require(?:_relative)?[\"']|(?:const|var|let)\b[^=]*=require\([^()]*\);?\Z"
    ),
    Kind.ANNOTATION: r"@[\w.]+(?:\(|\Z)|\#\[|template<",
    Kind.TYPE: rf"{_MODIFIERS}(?:(?:{_TYPES})(?: \w[\w.:]*+(?![*&]|[ ]\w+[;=(\[,])|\{{|\Z)|impl[ <])",
    Kind.FUNCTION: rf"{_MODIFIERS}(?:(?:{_FUNCTIONS})[ *]\w|func\([^()]*\)\w+\(|fun<)|\(def",
    Kind.DECLARATION: rf"{_MODIFIERS}(?:(?:const|let|var|val)[ (]|\w+(?::[^=]+)?=(?!=))",
}
_TYPED_NAME = rf"{_NO_NAME}[\w<][\w:<>,.?\[\]]*+[ *&][\w:<>,.?\[\] *&~]*+\("
_BARE_NAME = rf"{_NO_NAME}(?![A-Z_\d]+\()[\w:~<>,\[\]]++\((?!.*(?:;|\),)\Z)"
_WITH_TYPES = {
    Kind.ANNOTATION: rf"|\[[A-Z].*\]\Z|{_NO_NAME}(?!(?:{_TYPES}|typedef) \w+\Z|typedef )[a-zA-Z_][\w *]*+\Z",
    Kind.SIGNATURE: f"{_TYPED_NAME}|{_BARE_NAME}",
    Kind.DECLARATION: rf"|{_NO_NAME}\w+[ *][\w *]*+[=;\[]|\#define |typedef ",
    Kind.LABEL: r"\w+:\Z|\#(?!if|el|endif)",
    Kind.IF_DIRECTIVE: r"\#if",
    Kind.ELSE_DIRECTIVE: r"\#el",
    Kind.END_DIRECTIVE: r"\#endif",
}
_METHOD = rf"{_MODIFIERS}(?:[gs]et |\*)?{_NO_NAME}(?!function\b)[\w$#]+(?:<.*>)?\("
_IN_JAVASCRIPT = {
    Kind.FUNCTION: (
        rf"|{_METHOD}[^()]*\)(?::[^=]+)?\{{\Z"
        rf"|{_MODIFIERS}const [\w$]+(?::[^=]+)?=(?:async ?)?(?:function\b|\w+=>|\([^()]*(?:\)(?::[^=]+)?=>|\Z))"
    ),
    Kind.SIGNATURE: _METHOD,
}
_IN_A_SHELL = {Kind.FUNCTION: r"|[\w:-]+ ?\(\)"}


def kinds_of(code_lines: list[bytes], dialect: Dialect) -> bytes:
    """Give each line's `Kind`."""
    return bytes([(found.lastindex or 0) if found else 0 for found in map(_pattern(dialect).match, code_lines)])


def has_only_definitions(dialect: Dialect) -> bool:
    """Whether nothing at the top level of a file runs in the order in which it stands."""
    return (dialect.layout == "free" and dialect.parser != "php") or dialect.parser == "go"


@cache
def _pattern(dialect: Dialect) -> re.Pattern[bytes]:
    own: dict[int, str] = {}
    if dialect.family == "js":
        own = _IN_JAVASCRIPT
    elif dialect.layout == "words":
        own = _IN_A_SHELL
    elif dialect.layout == "free" and dialect.parser not in ("php", "rust"):
        own = _WITH_TYPES
    choices = (_COMMON.get(kind, "") + own.get(kind, "") or "(?!)" for kind in range(1, Kind.END_DIRECTIVE + 1))
    return re.compile("(?=.)(?:{})".format("|".join(f"(?:{choice})()" for choice in choices)).encode())
