import gzip
import random
from pathlib import Path

import pytest

from bugrank.common.errors import BugrankError
from bugrank.coverage.lines import Coverage
from bugrank.coverage.paths import PathFinder
from bugrank.miners.git.repository import Repository
from support.repos import Repo

FIXTURES = Path(__file__).parents[2] / "fixtures/coverage"
CART = "src/shop/cart.py"
CART_LINES = {1: True, 2: True, 3: True, 4: False, 5: True, 8: True, 9: False}
PATHS = [CART, "cart.py", "src/shop/__init__.py", "src/other/cart.py", "server/cart/cart.go", "cart.go"]


def lcov(*names, hits=None):
    lines = "".join(f"DA:{line},{count}\n" for line, count in (hits or {1: 1}).items())
    return "".join(f"SF:{name}\n{lines}end_of_record\n" for name in names)


def cobertura(name, *sources):
    listed = "".join(f"<source>{source}</source>" for source in sources)
    one = f'<class filename="{name}"><lines><line number="1" hits="1"/></lines></class>'
    package = f"<package><classes>{one}</classes></package>"
    return f"<coverage><sources>{listed}</sources><packages>{package}</packages></coverage>"


@pytest.fixture
def report(tmp_path):
    def write(content, name="report"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", ["coverage_py.xml", "coverage_py.lcov"])
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace('"1.0" ?>', '"1.0" encoding="UTF-8"?>').encode("utf-16"),
        lambda text: gzip.compress(text.encode(), mtime=0),
    ],
    ids=["plain", "bom", "utf-16", "gzip"],
)
def test_reports_of_coverage_py(report, name, save):
    assert Coverage([report(save((FIXTURES / name).read_text()))], PATHS).files[CART] == CART_LINES


def test_a_report_of_gocover_cobertura_for_a_module_in_a_folder():
    (path, lines), *others = Coverage([FIXTURES / "gocover.xml"], PATHS).files.items()
    assert (path, others, lines[4], lines[5], lines[7]) == ("server/cart/cart.go", [], True, False, True)


@pytest.mark.parametrize(
    "content",
    [
        lcov("/home/runner/work/shop/shop/src/shop/cart.py"),
        lcov("D:\\a\\shop\\src\\shop\\cart.py"),
        lcov("file:///C:/my%20work/src/shop/cart.py"),
        lcov("./src/shop/cart.py"),
        lcov("../../src/shop/cart.py"),
        lcov("example.com/shop/src/shop/cart.py"),
        lcov("shop/cart.py"),
        lcov(".tox/py312/lib/python3.12/site-packages/shop/cart.py"),
        lcov("/ci/src/shop/cart.py", "/ci/build/cart.py"),
        lcov("/ci/src/shop/cart.py", "/usr/include/cart.py"),
        lcov("src/shop/cart.py", "build/cart.py"),
        cobertura("cart.py", "/ci/src/shop"),
        cobertura("cart.py", "/ci/tools", "C:\\ci\\src\\shop\\"),
        cobertura("src\\shop\\cart.py", "."),
    ],
)
def test_a_name_finds_its_file_and_no_namesake(report, content):
    assert Coverage([report(content)], PATHS).files == {CART: {1: True}}


def test_an_unclear_name_is_settled_by_its_neighbours_or_left_out(report):
    paths = ["web/src/index.js", "web/src/app.js", "api/src/index.js"]
    assert list(Coverage([report(lcov("src/index.js", "src/app.js"))], paths).files) == paths[:2]
    alone = Coverage([report(lcov("src/index.js"))], paths)
    assert alone.files == {} and "src/index.js" in alone.warnings[0]


def test_reports_and_records_add_up(report):
    joined = lcov(CART, hits={1: 0, 2: "1.0e+06", 4: -1}).strip() + lcov(CART, hits={1: "3,checksum", 2: 0, 3: 0})
    reports = [report(joined), report(lcov(CART, hits={3: 1}), "other")]
    assert Coverage(reports, PATHS).files == {CART: {1: True, 2: True, 3: True, 4: False}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("mode: set\ncart.go:3.1,4.2 1\n", "line 2, is not a block"),
        ("mode: set\ncart.go:3.1,999999999.2 1 1\n", "covers more than"),
        ('{"total": {"lines": {"pct": 80}}}', "not a coverage report"),
        ('{"files": {', "not valid JSON"),
        ('<report name="shop"/>', "names none"),
        ("<testsuites/>", "not a coverage report"),
        (cobertura(CART)[:-20], "not valid XML"),
        (lcov(CART)[:-14], "cut short"),
        (lcov(CART, hits={1: "many"}), "line 2, gives 'many' hits"),
        (lcov("elsewhere/thing.py"), "names none of the repository's files; its first is elsewhere/thing.py"),
        ('<!DOCTYPE c [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><coverage>&b;</coverage>', "declares XML entities"),
        ('<!DOCTYPE c [<!ENTITY a SYSTEM "other.xml">]><coverage>&a;</coverage>', "declares XML entities"),
        (gzip.compress(lcov(CART).encode(), mtime=0)[:-9], "damaged or incomplete gzip"),
    ],
)
def test_refusals(report, content, message):
    with pytest.raises(BugrankError, match=message):
        Coverage([report(content)], PATHS)


@pytest.mark.parametrize("name", ["coverage_py.xml", "coverage_py.lcov", "coverage_py.json", "go.out", "gocover.xml"])
def test_damaged_reports_give_a_result_or_a_message(report, name):
    chance, whole, outcomes = random.Random(name), (FIXTURES / name).read_bytes(), set()
    pieces = [b"", b"-", b"9" * 5000, b"<", b'"', b"\0", b",", b"\n", b"&#0;", b"../", b"\xff", b"e999", "²".encode()]
    for _ in range(200):
        damaged = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(damaged))
            damaged[at : at + chance.choice([0, 1, 30])] = chance.choice([*pieces, chance.randbytes(2)])
        try:
            assert set(Coverage([report(bytes(damaged))], PATHS).files) <= set(PATHS)
            outcomes.add("read")
        except BugrankError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


# Each tool ran the same program: a condition that was false, over a call of several lines.
WRITTEN_BY_TOOLS = {
    "coverage_py.json": (CART, 2),
    "go.out": ("server/cart/cart.go", 4),
    "jacoco.xml": ("java/src/main/java/com/shop/Cart.java", 5),
    "phpunit_clover.xml": ("php/src/Cart.php", 3),
    **dict.fromkeys(["istanbul.json", "istanbul.lcov", "c8.lcov"], ("web/src/cart.js", 2)),
    **dict.fromkeys(["istanbul_clover.xml", "istanbul_cobertura.xml"], ("web/src/cart.js", 2)),
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("shop"))
    files = {path: (FIXTURES / "sources" / Path(path).name).read_text() for path, _ in WRITTEN_BY_TOOLS.values()}
    namesakes = dict.fromkeys(
        ["src/cart.js", "cart/cart.go", "src/Cart.php", "other/src/main/java/com/shop/Cart.java"], ""
    )
    repo.commit("Start", files | namesakes | {"server/go.mod": "module example.com/shop/v2\n"})
    return repo


@pytest.mark.parametrize("name", WRITTEN_BY_TOOLS)
def test_reports_that_real_tools_wrote(shop, name):
    path, condition = WRITTEN_BY_TOOLS[name]
    location = shop.path / path.partition("/")[0] / "reports" / name
    location.parent.mkdir(exist_ok=True)
    location.write_bytes((FIXTURES / name).read_bytes())
    coverage = Coverage.at(Repository(shop.path), shop.sha(), [location])
    assert {path} == {path for path, lines in coverage.files.items() if lines}
    ran = coverage.ran(path, range(condition, condition + 4), shop.files[path].encode())
    assert list(ran.values()) == [True, False, False, False]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "x = {\n    1: 2,\n    # why\n}\nelse:\n", [1, 2]),
        ("a.py", "x = f('''\ntext (\n''')\nglobal y\n", [1, 2, 3]),
        ("a.py", "x = 1 + \\\n    2\n", [1, 2]),
        ("a.js", "promise\n  .then(next)\n  .catch(stop)\nlet y\n", [1, 2, 3]),
        ("a.js", "run(() => {\n  let y\n}, 500)\n", [1, 3]),
        ("a.c", "if (a &&\n    b) {\n  int y;\n} else {\n}\n", [1, 2]),
        ("a.rs", "let x = Point {\n    x: 1,\n    y: 2,\n};\n", [1, 2, 3]),
        ("a.rb", "call a,\n  b\nend\n", [1, 2]),
    ],
)
def test_a_line_belongs_to_its_statement(report, path, text, expected):
    coverage = Coverage([report(lcov(path, hits={1: 0}))], [path])
    assert coverage.ran(path, range(1, 9), text.encode()) == dict.fromkeys(expected, False)


def test_comments_that_ran_do_not_outweigh_code_that_did_not(report):
    coverage = Coverage([report(lcov("a.js", hits={1: 1, 2: 1, 3: 0}))], ["a.js"])
    assert coverage.ran("a.js", [1, 2, 3], b"// why\n\nstop()\n") == {3: False}


MONOREPO = ["src/index.js", "src/root.js", "packages/a/src/index.js", "packages/b/src/index.js", "packages/b/src/b.js"]


@pytest.mark.parametrize(
    ("location", "names", "manifests", "expected"),
    [
        ("packages/b/coverage", "src/index.js", False, "packages/b/src/index.js"),
        ("packages/b/coverage", "/app/src/index.js", False, "packages/b/src/index.js"),
        ("packages/b/coverage", "../a/src/index.js", True, "packages/a/src/index.js"),
        ("packages/b/coverage", "src/index.js src/root.js", True, "packages/b/src/index.js"),
        ("packages/b/coverage", "src/index.js packages/b/src/b.js", True, "src/index.js packages/b/src/b.js"),
        ("coverage", "src/index.js", True, "src/index.js"),
        ("coverage", "src/index.js src/b.js", False, "packages/b/src/index.js packages/b/src/b.js"),
        ("coverage", "/app/src/index.js /app/src/b.js", True, "packages/b/src/index.js packages/b/src/b.js"),
        ("coverage", "src/index.js src/b.js src/root.js", True, "packages/b/src/b.js src/root.js"),
        ("coverage", "{root}/packages/b/src/root.js {root}/src/index.js", True, "src/index.js"),
    ],
)
def test_a_report_is_read_from_where_it_lies_and_by_its_other_names(tmp_path, location, names, manifests, expected):
    file = tmp_path / location / "lcov.info"
    file.parent.mkdir(parents=True)
    file.write_text(lcov(*names.format(root=tmp_path).split()))
    paths = MONOREPO + (["package.json", "packages/a/package.json", "packages/b/package.json"] if manifests else [])
    assert set(Coverage([file], paths, tmp_path).files) == set(expected.split())


def test_a_joined_jacoco_report_tells_modules_by_their_groups(report):
    source = '<sourcefile name="U.java"><line nr="1" ci="%d"/></sourcefile>'
    group = f'<group name="%s"><package name="a">{source}</package></group>'
    paths = ["api/src/main/java/a/U.java", "web/src/main/java/a/U.java"]
    joined = report(f"<report>{group % ('api', 0)}{group % ('web', 2)}</report>")
    assert Coverage([joined], paths).files == {paths[0]: {1: False}, paths[1]: {1: True}}


@pytest.mark.parametrize("start", ["src", "/ci/src", "elsewhere"])
def test_thousands_of_namesakes_are_not_compared_with_each_other(report, monkeypatch, start):
    longest, matches = [], PathFinder._longest_matches
    monkeypatch.setattr(PathFinder, "_longest_matches", lambda *args: longest.append(matches(*args)) or longest[-1])
    paths = [f"src/{number}/index.ts" for number in range(5000)]
    names = [path.replace("src", start) for path in paths]
    coverage = Coverage([report(lcov("index.ts", paths[0], *names))], paths)
    assert len(coverage.files) == (1 if start == "elsewhere" else 5000)
    assert sum(map(len, longest)) < 3 * len(paths)
