from contextlib import ExitStack

import pytest

from bugrank.miners.history.companions import Companions
from bugrank.study.study import open_study
from support.repos import Repo, source

TESTED_BY = {
    "pkg/cart.py": ["tests/test_cart.py"],
    "pkg/web/request.py": ["tests/test_web_request.py", "tests/web/test_request.py"],
    "pkg/billing/__init__.py": ["pkg/billing/tests.py"],
    "store/item.go": ["store/item_test.go"],
    "other/item.go": [],
    "src/main/java/a/Order.java": ["src/test/java/a/OrderIT.java", "src/test/java/a/OrderTest.java"],
    "src/main/java/b/Order.java": ["src/test/java/b/TestOrder.java"],
    "Shop/Price.cs": ["Shop.Tests/PriceTests.cs"],
    "ui/button.tsx": ["ui/__tests__/button.tsx", "ui/button.test.tsx"],
    "lib/style/alias.rb": ["spec/style/alias_spec.rb"],
    "lib/lint/alias.rb": [],
    "src/sync/mutex.rs": ["tests/sync_mutex.rs"],
    "pkg/utils.py": [],
    "pkg/sample.py": [],
    "native/cart.c": [],
    "src/_pytest/fixtures.py": ["testing/python/fixtures.py"],
}
# Tests are read as they are asked for, so a study must stay open.
OPEN_STUDIES = ExitStack()
NOT_TESTS = ["tests/utils.py", "tests/fixtures/test_sample.py", "tests/conftest.py", "tests/db/mysql/test_request.py"]


def companions(repo, **options):
    return Companions(OPEN_STUDIES.enter_context(open_study(repo.path, options=options)).history)


@pytest.fixture(scope="module", autouse=True)
def close_studies():
    with OPEN_STUDIES:
        yield


@pytest.fixture(scope="module")
def conventional(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("conventions"))
    paths = [*TESTED_BY, *(test for tests in TESTED_BY.values() for test in tests), *NOT_TESTS]
    repo.commit("Start", {path: source(path) + "assert value\n" for path in paths})
    return companions(repo)


@pytest.mark.parametrize("path", TESTED_BY)
def test_tests_are_found_by_name(conventional, path):
    assert [(test.path, test.why) for test in conventional.tests_for(path)] == [
        (test, "named after it") for test in TESTED_BY[path]
    ]


def test_a_new_file_has_tests_by_name_and_no_past(conventional):
    assert [test.path for test in conventional.tests_for("pkg/cart.pyx")] == ["tests/test_cart.py"]
    assert conventional.changes_with("pkg/cart.pyx") == []


def test_tests_are_found_by_history_even_when_excluded(repo):
    for _ in range(4):
        repo.edit("Work", "a.py", "tests/test_flow.py", "tests/conftest.py", "tests/test_gone.py")
    repo.edit("Work", "a.py", "tests/test_once.py")
    repo.commit("Tidy", {"tests/test_gone.py": None, "tests/test_a.py": "pass\n"})
    assert [(test.path, test.why) for test in companions(repo, exclude=["tests/"]).tests_for("a.py")] == [
        ("tests/test_a.py", "named after it"),
        ("tests/test_flow.py", "changed in 4 of its 5 commits"),
    ]


def test_partners_follow_renames_and_ignore_sweeps_and_change_logs(repo):
    crowd = [f"crowd_{number}.py" for number in range(12)]
    for _ in range(3):
        repo.edit("Work", "a.py", "b.py", "schema.json", "CHANGES.md", "tests/test_a.py")
        repo.edit("Reformat", "a.py", *crowd)
        for other in crowd[:2]:
            repo.edit("Other work", other, "CHANGES.md")
    repo.rename("a.py", "core/a.py")
    repo.rename("b.py", "core/b.py")
    repo.edit("Work", "core/a.py", "core/b.py", "once.py")
    assert companions(repo).changes_with("core/a.py") == [("core/b.py", 4, 4), ("schema.json", 3, 4)]


def test_a_busy_file_has_the_tests_that_seldom_change_without_it(repo):
    for number in range(200):
        repo.edit("Work", "a.py", *["tests/test_corner.py"] * (number < 4))
    assert [test.path for test in companions(repo).tests_for("a.py")] == ["tests/test_corner.py"]


def test_a_test_that_seldom_changes_with_the_file_is_not_offered(repo):
    for number in range(120):
        repo.edit("Work", "lib/http.c", f"tests/unit/unit{number if number > 3 else 0}.c")
    assert companions(repo).tests_for("lib/http.c") == []


@pytest.mark.parametrize(
    ("path", "test", "text"),
    [
        ("src/shop/price.py", "tests/test_flow.py", "from shop.price import total"),
        ("src/shop/price.py", "tests/test_flow.py", "from shop import (\n    cart,\n    price,\n)"),
        ("shop/price.py", "shop/tests/test_flow.py", "from ..price import total"),
        ("src/price/index.ts", "test/flow.test.ts", "import { total } from '../src/price'"),
        ("lib/shop/price.rb", "spec/flow_spec.rb", "require 'shop/price'"),
        ("src/main/java/org/shop/Price.java", "src/test/java/FlowTest.java", "import static org.shop.Price.total;"),
        ("src/tax/price.rs", "tests/flow_test.rs", "use shop::tax::{price, rate};"),
        ("lib/price.c", "tests/test_flow.c", '#include "price.h"'),
    ],
)
def test_tests_are_found_by_what_they_import(repo, path, test, text):
    namesake = "other/" + path.rpartition("/")[2]
    repo.commit("Start", {path: "", test: text} | ({} if path.endswith(".c") else {namesake: ""}))
    assert [(found.path, found.why) for found in companions(repo).tests_for(path)] == [(test, "imports it")]
    assert path.endswith(".c") or companions(repo).tests_for(namesake) == []


def test_a_module_that_many_tests_import_gets_no_guess(repo):
    repo.commit("Start", {"shop/base.py": ""})
    repo.commit("Test", {f"tests/test_{name}.py": "import shop.base" for name in "abcdefgh"})
    assert companions(repo).tests_for("shop/base.py") == []
