"""Which lines of a file a test could run, by the parser where there is one."""

from __future__ import annotations

import re
from typing import NamedTuple

from tree_sitter import Node, Parser

from bugrank.extractors.code.languages import language_of
from bugrank.extractors.code.syntax import load_grammar, read_syntax
from bugrank.extractors.code.text import text_to_parse
from bugrank.extractors.comments import read_code
from bugrank.extractors.endings import dialect_of, may_be_script, script_dialect
from bugrank.extractors.sources import source_text
from bugrank.extractors.statements import read_statements

# coverage.py measures a docstring that follows an assignment, and excoveralls Elixir's @doc.
_OPENS_DOCUMENTATION = re.compile(rb"""\s*(?:[rRuU]?["']|@\w*doc\b)""")
_RUNS_NOTHING = re.compile(rb"\W*+(?:else|end|try|finally|do|begin|ensure)?\W*")


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Most grammars end a statement's kind with "_statement". In these, it is whatever stands in a body.
_BODIES = {
    "go": _kinds("statement_list"),
    "kotlin": _kinds("block function_body lambda_literal"),
    "python": _kinds("module block decorated_definition"),
    "ruby": _kinds("program body_statement block_body begin then else do ensure"),
    "rust": _kinds("block"),
    "scala": _kinds("block indented_block"),
    "swift": _kinds("statements"),
}
_OTHER_STATEMENTS = _kinds(
    """arrow_expression_clause explicit_constructor_invocation switch_expression let_declaration
    preproc_function_def macro_definition"""
)
# These run if they give a value. Outside a function, only JavaScript's tools measure that.
_VARIABLES = _kinds("declaration local_variable_declaration local_declaration_statement")
_SCRIPT_VARIABLES = _kinds("lexical_declaration variable_declaration field_definition public_field_definition")
# What lies between their first and last line is no part of the statement around them.
_BLOCKS = _kinds(
    "block indented_block statement_block compound_statement switch_body switch_block class_body body_statement"
)
# Many tools give these no line of their own.
_NO_STATEMENTS = _BLOCKS | _kinds(
    """import_statement import_from_statement future_import_statement declare_statement
    global_statement nonlocal_statement pass_statement empty_statement break_statement continue_statement goto_statement
    case_statement default_statement labeled_statement attributed_statement try_statement local_function_statement
    decorated_definition rescue else ensure heredoc_body lambda_parameters use_declaration import_declaration
    const_declaration type_declaration label comment line_comment block_comment"""
)


class Statements(NamedTuple):
    """Lines count from 1. One that is in none of the fields holds no code, or only a brace or a word such as `else`."""

    line_count: int
    is_measurable: list[bool]  # for each line, from 0: whether it is more than a blank or a comment
    first_line: dict[int, int]  # for each line of a statement, where that starts
    declarations: set[int]  # no test can run them
    unsure: dict[int, int]  # as `first_line`, where no parser tells statements from declarations


def statements_of(path: str, content: bytes) -> Statements:
    dialect = script_dialect(content) if may_be_script(path) else dialect_of(path)
    text = source_text(content, dialect) or b""
    has_code = list(map(bool, read_code(text, dialect).lines))
    by_brackets = read_statements(text, dialect)
    first_line, parsed = _parse(path, content)
    is_measurable = [
        code or bool(_OPENS_DOCUMENTATION.match(line)) for code, line in zip(has_code, text.split(b"\n"), strict=True)
    ]
    found = Statements(len(has_code) - text.endswith(b"\n"), is_measurable, {}, set(), {})
    for at, outline in enumerate(by_brackets.outline):
        if not has_code[at] or _RUNS_NOTHING.fullmatch(outline):
            continue
        if at not in parsed:
            found.unsure[at + 1] = by_brackets.first_line[at] + 1
        elif at in first_line:
            found.first_line[at + 1] = first_line[at] + 1
        else:
            found.declarations.add(at + 1)
    return found


def _parse(path: str, content: bytes) -> tuple[dict[int, int], set[int]]:
    """Give the first line of each line's innermost statement, and the lines that the parser understood, from 0."""
    text = text_to_parse(path, content) or b""
    language = language_of(path, text)
    # That reading refuses text which would take too long, and chooses the grammar.
    if language is None or (syntax := read_syntax(language, text, units_only=True)) is None:
        return {}, set()
    parsed = {at for at, line in enumerate(syntax.text.split(b"\n")) if line.strip()}  # not a component's template
    first_line: dict[int, int] = {}
    waiting = [(Parser(load_grammar(syntax.language).language).parse(syntax.text).root_node, "")]
    while waiting:
        node, parent = waiting.pop()
        first, last = node.start_point.row, _last_row(node, syntax.text)
        if node.is_error or node.type == "text":  # the second is PHP's markup
            parsed.difference_update(range(first, last + 1))
            continue
        if node.type in ("ambient_declaration", "comment") or _is_stub(node):
            continue
        if _is_statement(node, parent, syntax.language.name):
            first_line.update(dict.fromkeys(range(first, last + 1), first))
        elif node.type in _BLOCKS:
            has_braces = syntax.text.startswith(b"{", node.start_byte)
            for row in range(first + 1, last) if has_braces else range(first, last + 1):
                if first_line.get(row) != row:
                    first_line.pop(row, None)
        waiting += [(child, node.type) for child in reversed(node.named_children)]
    return first_line, parsed


def _last_row(node: Node, text: bytes) -> int:
    """Some nodes take in the white space after them."""
    end = node.end_byte
    while end > node.start_byte and text[end - 1 : end].isspace():
        end -= 1
    return node.end_point.row - text.count(b"\n", end, node.end_byte)


def _is_statement(node: Node, parent: str, language: str) -> bool:
    kind = node.type
    if kind == "export_statement":
        return node.child_by_field_name("value") is not None
    if kind in _NO_STATEMENTS or kind.endswith("_item") or _does_nothing(node):
        return False
    if kind in _VARIABLES:
        return parent in _BLOCKS and b"=" in (node.text or b"")
    if kind in _SCRIPT_VARIABLES and language in ("javascript", "typescript"):
        return any(each.child_by_field_name("value") for each in (node, *node.named_children))
    if language == "scala" and parent == "function_definition":
        return node.parent is not None and node == node.parent.child_by_field_name("body")
    return kind.endswith("_statement") or kind in _OTHER_STATEMENTS or parent in _BODIES.get(language, ())


def _does_nothing(node: Node) -> bool:
    """Tell a directive such as "use strict", and Python's annotation without a value. Neither is measured."""
    if node.type == "expression_statement" and node.named_child_count == 1:
        node = node.named_children[0]
    elif node.type != "assignment":
        return False
    return node.type == "string" or (node.type == "assignment" and node.child_by_field_name("right") is None)


def _is_stub(node: Node) -> bool:
    """Python's overloads and protocols have `...` for a body, and coverage.py leaves them out."""
    function = node.child_by_field_name("definition") if node.type == "decorated_definition" else node
    body = function.child_by_field_name("body") if function and function.type == "function_definition" else None
    statements = [child.text for child in body.named_children if child.type != "comment"] if body else []
    return len(statements) <= 2 and statements[-1:] == [b"..."]  # the other is a docstring
