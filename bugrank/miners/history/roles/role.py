"""The roles, and a role with its reason."""

import enum
from typing import NamedTuple


class Role(enum.IntEnum):
    PRODUCT = 0
    TEST = 1
    DOCS = 2
    EXAMPLE = 3
    VENDORED = 4
    GENERATED = 5
    VERSION_STAMP = 6
    BUILD = 7
    NOT_SOURCE = 8
    EXCLUDED = 9
    TRANSLATION = 10


LOOKS_LIKE = {
    Role.PRODUCT: "product code",
    Role.TEST: "a test",
    Role.DOCS: "documentation",
    Role.EXAMPLE: "an example",
    Role.VENDORED: "vendored code",
    Role.GENERATED: "generated code",
    Role.VERSION_STAMP: "a version stamp",
    Role.BUILD: "a build or tool file",
    Role.NOT_SOURCE: "something other than source code",
    Role.TRANSLATION: "a translation",
}


class RoleFinding(NamedTuple):
    role: Role
    reason: str  # a clause, in which "it" is the file
