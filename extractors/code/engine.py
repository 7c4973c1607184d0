"""One file's bytes in, its metrics or its outline out."""

from ..notebooks import code_cells, is_notebook, source_of
from .counting import count, ranges_by_role
from .definitions import count_parameters
from .indentation import measure_indentation
from .languages import language_of
from .records import FileMetrics, Outline, Unit
from .syntax import read_syntax
from .text import LineKinds, as_utf8, count_lines, text_to_parse
from .units import Group, find_definitions, group_units


def measure(path: str, source: bytes) -> FileMetrics:
    """The metrics of a file, its classes and its functions. The path only selects the language; any bytes will do."""
    text = text_to_parse(path, source)
    language = None if text is None else language_of(path, text)
    syntax = read_syntax(language, text) if language and text is not None else None
    if text is None or syntax is None:
        code = as_utf8(source_of(path, source))
        if code is None:
            return FileMetrics(None, False, 0)
        return measure_indentation(path, code, language.name if language else None)

    language = syntax.language
    definitions = find_definitions(syntax)
    classes, functions = group_units(definitions, language, syntax.text)
    ranges = ranges_by_role(syntax)
    lines = LineKinds(text, ranges["comment"] + syntax.hidden_comments)
    totals = count(definitions, ranges, lines, syntax.text)
    parameters = {
        group: max([count_parameters(part, language, syntax.text) for part in group.parts]) for group in functions
    }
    class_units = tuple([_measure_class(group, lines, parameters) for group in classes])
    return FileMetrics(
        language=language.name,
        parsed=True,
        lines=count_lines(code_cells(source) if is_notebook(path) else text),
        code_lines=lines.code.count(1),
        comment_lines=lines.comment.count(1),
        complexity=1 + totals.decisions,
        cognitive=totals.cognitive,
        nesting=totals.nesting,
        parameters=sum(parameters.values()),
        methods=len(functions),
        fields=sum([unit.fields for unit in class_units]),
        imports=len(totals.imported),
        imported=tuple(totals.imported),
        classes=class_units,
        functions=tuple(
            [_measure_unit("function", group, lines, parameters[group], len(group.methods), 0) for group in functions]
        ),
    )


def outline(path: str, source: bytes) -> Outline:
    """The units that `measure` would give, with their names and lines but no metrics."""
    text = text_to_parse(path, source) or b""
    language = language_of(path, text)
    syntax = read_syntax(language, text, units_only=True) if language else None
    if syntax is None:
        return Outline()
    classes, functions = group_units(find_definitions(syntax), syntax.language, syntax.text)
    return Outline(
        tuple([_place_unit("class", group) for group in classes]),
        tuple([_place_unit("function", group) for group in functions]),
    )


def _place_unit(kind: str, group: Group) -> Unit:
    spans = group.spans()
    return Unit(kind, group.name, group.base_name, spans[0][0], spans[-1][1], spans)


def _measure_class(group: Group, lines: LineKinds, parameters: dict[Group, int]) -> Unit:
    # A C++ method that is declared in its class and defined after it is one method.
    defined_outside = sum([bool(method.parts[0].owner) for method in group.methods])
    declared_only = max(0, sum([part.signatures for part in group.parts]) - defined_outside)
    fields = len({field for part in group.parts for field in part.fields})
    own_parameters = sum([parameters[method] for method in group.methods])
    return _measure_unit("class", group, lines, own_parameters, len(group.methods) + declared_only, fields)


def _measure_unit(kind: str, group: Group, lines: LineKinds, parameters: int, methods: int, fields: int) -> Unit:
    spans = group.spans()
    total = code = comment = decisions = cognitive = nesting = imports = 0
    for first, last in spans:
        total += last - first + 1
        code += lines.code.count(1, first - 1, last)
        comment += lines.comment.count(1, first - 1, last)
    for part in group.parts:
        decisions += part.decisions
        cognitive += part.cognitive
        imports += part.imports
        nesting = max(nesting, part.nesting)
    place = (kind, group.name, group.base_name, spans[0][0], spans[-1][1], spans)
    return Unit(*place, total, code, comment, 1 + decisions, cognitive, nesting, parameters, methods, fields, imports)
