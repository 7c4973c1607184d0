import json

import pytest

from bugrank.extractors.code import measure, outline
from bugrank.extractors.notebooks import code_cells

FLOW = """// @flow
type Props = {| +name: ?string, ... |};
export function first<T: Object>(items: Array<?T>): ?T {
  return (items[0]: any);
}
class A extends B<Props> {
  render(): ?Node { return <b />; }
}
"""


@pytest.mark.parametrize(
    ("path", "source", "lines"),
    [
        ("a.vue", "<template><p>it's</p></template>\n<script>\nexport default { methods: { f() {} } }\n</script>",
         {"f": 3}),
        ("a.vue", '<!-- <script>function no() {}</script> -->\n<script setup lang="ts" generic="T extends A<B>">\n'
         "function f(a: T): void {}\n</script>\n<style>a { b: c }</style>", {"f": 3}),
        ("a.svelte", '<script context="module">function f() {}</script>\n<script>\n$: a = 1\nconst g = () => 1\n'
         "</script>\n{#if a}<p />{/if}", {"f": 1, "g": 4}),
        ("a.astro", "---\nfunction f(a: string) {}\n---\n<p />", {"f": 2}),
        ("a.vue", "<template><p /></template>", {}),
        ("a.js", FLOW, {"first": 3, "A.render": 7}),
        ("a.ts", "const A = () => <b a={1}>it's</b>\nfunction f() { return <i /> }", {"A": 1, "f": 2}),
        ("a.c", "#include <a>\nnamespace n {\nclass A {\n void f() {}\n};\n}", {"n.A.f": 4}),
        ("a.h", "// A\ninline int A::f() const { return 1; }", {"A.f": 2}),
        ("a.cu", "__global__ void f(int *a) {}\nvoid g() { f<<<1, 2>>>(a); }", {"f": 1, "g": 2}),
        ("a.ino", "void loop() {}", {"loop": 1}),
    ],
)  # fmt: skip
def test_functions_are_found_on_their_lines(path, source, lines):
    assert {unit.name: unit.line for unit in outline(path, source.encode()).functions} == lines
    assert measure(path, source.encode()).parsed


def notebook(output="1", language="python", **layout):
    cells = [
        {"cell_type": "markdown", "source": ["def prose(): pass"]},
        {"cell_type": "code", "outputs": [{"source": [output]}], "source": ["%load_ext a\n", "!ls 'a"]},
        {"cell_type": "code", "source": ["%%bash\n", "if a; then b; fi"]},
        {"cell_type": "code", "source": ["def f(a):\n", "    return 1 if a else 'é'"]},
    ]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}}, **layout)


CODE = "%load_ext a\n!ls 'a\n%%bash\nif a; then b; fi\ndef f(a):\n    return 1 if a else 'é'\n".encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("indent", [None, 1, 2])
def test_a_notebook_is_its_code_however_it_is_saved(encoding, indent):
    saved = notebook(indent=indent, ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    assert code_cells(saved) == CODE
    file = measure("a.ipynb", saved)
    assert (file.lines, [(unit.name, unit.complexity) for unit in file.functions]) == (6, [("f", 2)])


def test_a_function_has_the_line_of_the_notebook_file():
    saved = notebook(indent=1)
    (function,) = outline("a.ipynb", saved.encode()).functions
    assert "def f(a)" in saved.splitlines()[function.line - 1]


def test_a_notebook_in_another_language_is_not_parsed():
    file = measure("a.ipynb", notebook(language="R").encode())
    assert (file.parsed, file.lines) == (False, 6)


@pytest.mark.parametrize("content", [b"", b"[]", b"<<<<<<< HEAD\n{}", b'{"cells": [1]}', b"[" * 100_000], ids=len)
def test_what_is_no_notebook_stays_as_it_is(content):
    assert code_cells(content) == content


def test_new_output_is_no_change_of_code():
    before = notebook().encode()
    assert code_cells(before) == code_cells(notebook(output="2").encode())
    assert code_cells(before) != code_cells(before.replace(b"return 1", b"return 2"))
