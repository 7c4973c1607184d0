import pytest

from bugrank.miners.history.roles import Role, Roles, conventional_role
from support.mined import fixes

PATHS = {
    Role.PRODUCT: "src/_pytest/main.py lib/contest.py lib/latest.rb src/main/java/com/example/test/App.java a.zig "
    "src/Attest.cs lib/inspect.ex src/dist/normal.rs app/versions.go Source/Manifest.swift src/SPLIT.c "
    "lib/t/table.c src/mutation-testing/a.js",
    Role.TEST: "tests/a.py pkg/a_test.go src/test/java/A.java a.spec.ts conftest.py App.Tests/A.cs spec/a_spec.rb "
    "src/__tests__/a.js FooTest.java src/commonTest/kotlin/A.kt test_a.py benches/a.rs t/t0001-init.sh t/unit/a.py "
    "http-testing-support/src/main/kotlin/Dns.kt",
    Role.DOCS: "docs/conf.py nbs/000_tour.ipynb",
    Role.EXAMPLE: "examples/a.c example/src/main/java/A.java",
    Role.VENDORED: "vendor/a.go deps/lua/a.c src/third_party/a.cc node_modules/a/index.js",
    Role.GENERATED: "api/x_pb2.py x.pb.go app.min.js dist/app.js",
    Role.VERSION_STAMP: "pkg/_version.py lib/gem/version.rb",
    Role.BUILD: "setup.py vite.config.ts .github/release.py build.gradle.kts build.ps1 extra/release/lib.mjs",
    Role.NOT_SOURCE: "VERSION poetry.lock CHANGES.rst logo.png",
}


@pytest.mark.parametrize(("path", "role"), [(path, role) for role, paths in PATHS.items() for path in paths.split()])
def test_conventions(path, role):
    assert conventional_role(path) == role


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("gen/deep/a.py", Role.GENERATED),
        ("gen/kept.py", Role.PRODUCT),
        ("gen/inner/a.py", Role.PRODUCT),
        ("vendor/ours/a.py", Role.PRODUCT),
        ("flat/a.py", Role.VENDORED),
        ("flat/deep/a.py", Role.PRODUCT),
        ("with space/a.py", Role.DOCS),
    ],
)
def test_attributes(path, role):
    root = (
        "gen/** linguist-generated=true\r\ngen/kept.py -linguist-generated\nvendor/ours/** linguist-vendored=false\n"
        'flat/* text linguist-vendored\n"with space/*" linguist-documentation\n[ linguist-generated\n'
    )
    assert Roles({".gitattributes": root, "gen/inner/.gitattributes": "*.py !linguist-generated"}).of(path) == role


def test_attributes_are_those_of_the_revision(repo):
    before = repo.edit("Start", "a.py", "made.py")
    repo.commit("Mark", {".gitattributes": "made.py linguist-generated\n"})
    (repo.path / ".gitattributes").write_text("a.py linguist-generated\n")
    assert set(fixes(repo.path)) == {"a.py"}
    assert set(fixes(repo.path, rev=repo.sha(before))) == {"a.py", "made.py"}


def test_what_every_fix_touches_is_ranked_only_if_included(repo):
    paths = ["a.py", "VERSION", "poetry.lock", "RELEASE_NOTES.md", "x_pb2.py"]
    for message in ("Start", "fix: one", "fix: two"):
        repo.edit(message, *paths)
    assert fixes(repo.path) == {"a.py": 2}
    assert fixes(repo.path, include=["VERSION", "*_pb2.py"], exclude=["a.py"]) == {"VERSION": 2, "x_pb2.py": 2}


def test_a_thousand_attribute_lines_keep_their_order():
    lines = [f"src/part{number}/** linguist-generated" for number in range(1000)]
    roles = Roles({".gitattributes": "\n".join([*lines, "kept.py -linguist-generated"])})
    paths = ["src/part7/a.py", "src/part999/deep/a.py", "src/part7/kept.py", "src/part1000/a.py"]
    assert list(map(roles.of, paths)) == [Role.GENERATED, Role.GENERATED, Role.PRODUCT, Role.PRODUCT]
