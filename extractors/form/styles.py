"""The table of what is optional in each language."""

from functools import cache
from typing import Literal, NamedTuple

from ..endings import Dialect


def words(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


OPENERS, CLOSERS = words("( [ {"), words(") ] }")
_OPERATORS = words("+ - * / % && || & | ^ == != < > <= >= << >> = := += -= *= /= |= &= => -> <- . ?: |> and or")
_LEADING = words(". ?. &. |> && || ? : ?: else")


class Style(NamedTuple):
    # Whose rules apply beyond those below: to brackets, to line breaks and to the way a literal is spelled.
    grammar: Literal["", "c", "go", "js", "py", "rs"] = ""
    equal_quotes: bool = False  # whether ' and " make the same string, if it has no escape or placeholder
    # The brackets before which a last comma means nothing. With `has_tuples`, that of a lone element does.
    last_comma: frozenset[bytes] = frozenset()
    has_tuples: bool = False
    optional_semicolons: bool = False
    # In a language whose statements a line break can end, it does not after the first or before the second.
    goes_on_after: frozenset[bytes] = OPENERS | words(", ;")
    goes_on_before: frozenset[bytes] = CLOSERS
    # What a formatter may add or drop. This only tells which hunks are worth a closer look.
    loose_bytes: bytes = b","


_WRAPS = Style(goes_on_after=Style().goes_on_after | _OPERATORS, goes_on_before=CLOSERS | _LEADING)
_BRACES = _WRAPS._replace(goes_on_before=_WRAPS.goes_on_before | words("{"))
_LISTS = _BRACES._replace(last_comma=CLOSERS, has_tuples=True)
_MODERN = _LISTS._replace(optional_semicolons=True, loose_bytes=b",;")
_QUOTES = b"'\"\\"
_SHELL = Style(
    optional_semicolons=True,
    goes_on_after=words("| && || ; ;; { ( then do else"),
    goes_on_before=frozenset(),
    loose_bytes=b";\\",
)

# By the first of a dialect's endings, or else by its family.
_STYLES = {
    "c": Style("c", last_comma=words("}"), loose_bytes=b',"\\'),
    "cs": Style("c", last_comma=words("} ]")),
    "java": Style(last_comma=words("}")),
    "php": Style(last_comma=CLOSERS),
    "sol": Style(last_comma=words("}")),
    "dart": _LISTS._replace(equal_quotes=True, loose_bytes=b"," + _QUOTES),
    "rs": _LISTS._replace(grammar="rs", loose_bytes=b",;(){}|"),
    "go": _MODERN._replace(grammar="go", has_tuples=False, loose_bytes=b",;()"),
    "py": _MODERN._replace(grammar="py", loose_bytes=b",;()+0.ufr" + _QUOTES),
    "js": _MODERN._replace(grammar="js", has_tuples=False, loose_bytes=b",;(){}|+0." + _QUOTES),
    **dict.fromkeys(("kt", "scala", "groovy", "swift"), _MODERN),
    **dict.fromkeys(
        ("rb", "lua"),
        _WRAPS._replace(equal_quotes=True, last_comma=CLOSERS, optional_semicolons=True, loose_bytes=b",;" + _QUOTES),
    ),
    "sh": _SHELL,
    **dict.fromkeys(("jl", "ex", "tf", "pl"), _WRAPS._replace(last_comma=CLOSERS, has_tuples=True)),
}


@cache
def style_of(dialect: Dialect) -> Style:
    if style := _STYLES.get(dialect.endings.partition(" ")[0]) or _STYLES.get(dialect.family):
        return style
    if dialect.layout == "words":
        return Style(goes_on_after=words("| {"), goes_on_before=frozenset())
    return _BRACES if dialect.layout == "lines" else Style()
