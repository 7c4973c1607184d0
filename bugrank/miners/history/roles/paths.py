"""What a path alone says of its file, and where that is only a guess that the content can overrule."""

import enum
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from bugrank.extractors.endings import dialect_of, ending_of, may_be_script
from bugrank.miners.history.roles.role import Role


class Doubt(enum.Enum):
    """A name that often misleads."""

    STAMP = enum.auto()  # version.c may hold the logic of versions
    GENERATOR = enum.auto()  # key_gen.c
    SETUP = enum.auto()  # a package's own setup.py
    TEST_WORD = enum.auto()  # TestEmailNotification.php
    TEST_MODULE = enum.auto()  # a library's test.py may be what it offers to its users' tests
    MAY_BE_SCRIPT = enum.auto()  # bin/deploy is source code if it has a shebang
    DEPENDENCY = enum.auto()  # external/client.py
    LANGUAGE_CODE = enum.auto()  # lang/de/stemmer.py
    MAY_TRANSLATE = enum.auto()  # messages_de.ts is product code unless it is a table of texts
    MAY_HELP_TESTS = enum.auto()  # integrationtest_builder.go is product code unless it imports a test framework


class Convention(NamedTuple):
    role: Role
    folder: str = ""  # the folder that tells, if the file's name does not
    doubt: Doubt | None = None


_FOLDERS = {
    Role.VENDORED: r"(?i:_?vendor(ed|s)?|third[-_]?party|3rd[-_]?party|node_modules|bower_components|site-packages"
    r"|jspm_packages)|Pods|Godeps|Carthage",
    Role.TEST: r"(?i:_*tests?_*|testing|testsuite-.*|(unit|integration)[-_]?tests?|e2e|cypress|_*fixtures?_*|fuzz"
    r"|(.*[-_.]|_*)test(ing)?[-_]?(data|suites?|cases|util(s|ities)?|fixtures|helpers?|support)_*"
    r"|.*[-_. ]tests?|tests?[-_].*|__(mocks|snapshots|stories)__|__tests?_.*"
    r"|bench(es|marks?)?|microbench|__benchmarks__)"
    r"|.*[a-zI]Tests?|.+\.(Tests\..*|Specs|Benchmarks)",
    Role.DOCS: r"(?i:docs?|documentation|javadoc|docs_src)",
    Role.EXAMPLE: r"(?i:_*examples?_*|samples?|demos?|tutorials?|playgrounds?|.*[-_. ](examples?|samples|demos?)"
    r"|(examples?|samples?|demos?)[-_]?(apps?|code|projects?|site))"
    r"|.*[a-zSI](Examples?|Samples|Demos?)|.+\.Sample",
    Role.GENERATED: r"(?i:_*generated_*|generated-sources)",
    Role.BUILD: r"\..+",
}
# Their tests are never called specs, so a spec is a specification.
_WITHOUT_SPECS = frozenset({"go", "rs", "c", "h"})
# Deeper down these are ordinary module names, and in Go they always are.
_TOP_FOLDERS = {"deps": Role.VENDORED, "extern": Role.VENDORED, "external": Role.VENDORED, "dist": Role.GENERATED}
_TESTS_AT_TOP = "t"  # Perl's convention, which projects in C and Python follow too
# Below a Maven or Gradle source root, folders are package names, such as com/example.
_SOURCE_ROOT = re.compile(r"(^|/)src/main/(java|kotlin|scala|groovy)/")

_TOOLS = (
    "astro|babel|commitlint|cypress|ecosystem|esbuild|eslint|jest|karma|knip|metro|next|nuxt|playwright|postcss"
    "|prettier|rollup|rspack|stylelint|svelte|tailwind|tsdown|tsup|vite|vitest|vue|webpack"
)
_NAMES = {
    (Role.TEST, Doubt.TEST_MODULE): r"test\.(py|[cm]?[jt]s|go|rb)",
    (Role.TEST, None): r"(test[-_].*|tests?|conftest|.*[-_.](tests?|unittest|test-d)|.*\.(spec|bench|cy|stories)"
    r"|.*[a-z0-9](Tests?|TestCase|IT)|Test(Util|Helper|Base|Case|Data|Support).*|setupTests)\.\w+"
    r"|.*_spec\.(rb|cr|lua|[jt]sx?|coffee|exs|sh)",
    (Role.TEST, Doubt.TEST_WORD): r"(Test[A-Z].*|.*_spec(?!\.(go|rs|c|h)$))\.\w+",
    (Role.GENERATED, None): r".*(_pb2(_grpc)?|\.pb(\.gw)?|_pb|\.min|\.bundle|[._]generated|\.gen|\.g|\.freezed"
    r"|\.[Dd]esigner)\.\w+|zz_generated.*",
    (Role.GENERATED, Doubt.GENERATOR): r".*(-min|-bundle|_gen)\.\w+",
    (Role.VERSION_STAMP, Doubt.STAMP): r"((?i:_*version_*|__about__)|(Global|Shared)?AssemblyInfo|SolutionInfo)\.\w+",
    (Role.BUILD, Doubt.SETUP): r"setup\.py",
    (Role.BUILD, None): r"(noxfile|versioneer)\.py|(?i:gulpfile|gruntfile)\.\w+|.*\.gradle\.kts|\..*|(gradlew|mvnw).*"
    rf"|Package(@swift.*)?\.swift|build\.zig|mix\.exs|({_TOOLS})\.(\w+\.)?conf.*|webpack\.mix\.js",
    (Role.DOCS, None): r"(?i:[\d_-]*(index|readme|tour|tutorial|quick_?start|getting[-_]started))\.ipynb",
    (Role.VENDORED, None): r"sqlite3(ext)?\.[ch]|stb_(image\w*|truetype|vorbis|rect_pack|textedit)\.[ch]|catch\.hpp",
}
_BUILD_AT_TOP = re.compile(
    r"(?:setup\.py|(?:build|autogen)\.(?:sh|ps1|bat))$|(?:scripts?|tools|extra|hack)/(?:release|publish|bump)(?![a-z])"
)
# Scripts without an ending that build, release or test the project.
_OTHER_SCRIPT = re.compile(
    r"(?:^|/)(?:\.[^/]*|configure|bootstrap|compile|depcomp|missing|install-sh|mkinstalldirs|ylwrap|gradlew|mvnw"
    r"|debian/rules|\w*[Mm]akefile|Rakefile|(?:[^/]*[-_])?tests?(?:[-_][^/]*)?)$"
    r"|^(?:build|autogen)$|^(?:scripts?|tools|extra|hack)/(?:release|publish|bump)(?![a-z])"
)
_NAME = re.compile("|".join(f"(?P<rule{number}>{pattern})" for number, pattern in enumerate(_NAMES.values())), re.S)
_NAME_RULES = {f"rule{number}": Convention(role, "", doubt) for number, (role, doubt) in enumerate(_NAMES)}

# Scripts that a web application serves as they are, which is where copies of libraries lie.
_SERVED = r"(?:^|/)(?:static|public|assets|wwwroot|webapp|www|htdocs|WebContent)/"
SERVED_FOLDER = re.compile(_SERVED)
_WEB_LIBRARIES = "ace|bootstrap|ckeditor|codemirror|datatables|highcharts|jquery[-.\\w]*|layui|leaflet|select2|tinymce"
_LIBRARY_FOLDER = re.compile(
    rf"{_SERVED}(?:(?:js|scripts|assets|ajax)/)?((?:plugins|libs?)/[^/]+|[^/]+-v?\d+\.\d[^/]*|(?:{_WEB_LIBRARIES})[-\d]*)/"
)
_LIBRARY_NAME = re.compile(r"(?:jquery[-.\w]*|(?:modernizr|underscore|backbone|lodash|angular|d3)(?:-[\d.]+)?)\.js")

_LANGUAGE_CODES = (
    "af am ar az be bg bn bs ca ckb cs cy da de el en eo es et eu fa fi fil fr ga gl gu he hi hr hu hy id is it ja ka "
    "kk km kn ko ku ky lt lv mk ml mn mr ms my nb ne nl nn no pa pl pt ro ru si sk sl sq sr sv sw ta te th tl tr ug "
    "uk ur uz vi zh"
)
_LANGUAGES = frozenset(_LANGUAGE_CODES.split())
_LOCALE = r"([a-z]{2,3})(?:[-_@](?:[A-Za-z]{2}|[A-Z][a-z]{3}|\d{3}|informal|formal|latin)){0,2}"
_LOCALE_FOLDER = re.compile(rf"(?<![^/]){_LOCALE}/")
_LOCALE_NAME = re.compile(rf"(?<![^._-])(?={_LOCALE}\.\w+$)")
_TEXTS_FOLDER = re.compile(r"(?:^|/)(langs?|languages?|locales?|i18n|l10n|translations?|locali[sz]ations?)/", re.I)
_HINTS_AT_TESTS = re.compile(r"(?<!la)(?<!at)(?<!con)test|mock|fake|stub|fixture")


def conventional_role(path: str) -> Role:
    """Give the role by the path alone."""
    return convention_for(path).role


@lru_cache(maxsize=2**18)
def convention_for(path: str) -> Convention:
    folder, _, name = path.rpartition("/")
    ending = ending_of(name)
    by_folder = _by_folder(folder, ending)
    if by_folder.role is not Role.PRODUCT and not _is_own_module(by_folder, folder, name):
        return by_folder
    if by_folder.role is Role.PRODUCT and may_be_script(name) and not _OTHER_SCRIPT.search(path):
        return Convention(Role.NOT_SOURCE, doubt=Doubt.MAY_BE_SCRIPT)
    if not name.rpartition(".")[0] or not dialect_of(name).is_source:
        return Convention(Role.NOT_SOURCE) if by_folder.role is Role.PRODUCT else by_folder
    if _BUILD_AT_TOP.match(path):
        return Convention(Role.BUILD)
    if found := _NAME.fullmatch(name):
        return _NAME_RULES[found.lastgroup or ""]
    if by_folder.role is not Role.PRODUCT:
        return by_folder._replace(doubt=Doubt.DEPENDENCY)
    if ending == "js" and (library := _LIBRARY_FOLDER.search(path)):
        return Convention(Role.VENDORED, library[1])
    if _LIBRARY_NAME.fullmatch(name) and SERVED_FOLDER.search(path):
        return Convention(Role.VENDORED)
    return _by_hints(folder, name)


def _is_own_module(by_folder: Convention, folder: str, name: str) -> bool:
    """Whether a file among dependencies may be the project's own, as external/client.py and vendor/vendor_list.py."""
    if by_folder.role is not Role.VENDORED or folder.rpartition("/")[2] != by_folder.folder:
        return False
    if name.lower().startswith(by_folder.folder.lower().removesuffix("s")):
        return ending_of(name) != "js"  # vendor.js is a bundle
    # C and JavaScript libraries come as single files.
    return folder in _TOP_FOLDERS and dialect_of(name).family != "c" and ending_of(name) != "js"


def _by_hints(folder: str, name: str) -> Convention:
    texts_folder, in_locale_folder = _texts_folder(folder)
    has_locale = in_locale_folder or not _LANGUAGES.isdisjoint(_LOCALE_NAME.findall(name))
    if texts_folder and has_locale:
        return Convention(Role.TRANSLATION, texts_folder, Doubt.LANGUAGE_CODE)
    if texts_folder or has_locale:
        return Convention(Role.PRODUCT, doubt=Doubt.MAY_TRANSLATE)
    if _HINTS_AT_TESTS.search(name.lower()):
        return Convention(Role.PRODUCT, doubt=Doubt.MAY_HELP_TESTS)
    return Convention(Role.PRODUCT)


@lru_cache(maxsize=2**16)
def _texts_folder(folder: str) -> tuple[str, bool]:
    """Find the folder that is named for translations, and whether one is named for a locale."""
    found = _TEXTS_FOLDER.search(_above_packages(folder) + "/")
    below = folder[found.end() :] if found else _above_packages(folder)
    return found[1] if found else "", not _LANGUAGES.isdisjoint(_LOCALE_FOLDER.findall(below + "/"))


@lru_cache(maxsize=2**16)
def _above_packages(folder: str) -> str:
    root = _SOURCE_ROOT.search(folder + "/")
    return folder[: root.start()] if root else folder


def _one_pattern(patterns: Mapping[Role, str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{role.name}>{pattern})" for role, pattern in patterns.items()), re.S)


_FOLDER = _one_pattern(_FOLDERS)


@lru_cache(maxsize=2**16)
def _role_of_part(part: str) -> Role | None:
    found = _FOLDER.fullmatch(part)
    return Role[found.lastgroup or ""] if found else None


@lru_cache(maxsize=2**16)
def _by_folder(folder: str, ending: str) -> Convention:
    parts = _above_packages(folder).split("/")
    if parts[0] in _TOP_FOLDERS and ending != "go":
        return Convention(_TOP_FOLDERS[parts[0]], parts[0])
    if parts[0] == _TESTS_AT_TOP:
        return Convention(Role.TEST, parts[0])
    for part in parts:
        if role := _role_of_part(part):
            return Convention(role, part)
        if part.lower() in ("spec", "specs") and ending not in _WITHOUT_SPECS:
            return Convention(Role.TEST, part)
    return Convention(Role.PRODUCT)
