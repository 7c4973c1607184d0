"""The JSON documents that commands build and reports draw: here what they share, then a module for each command."""

from typing import Generic, NotRequired, TypedDict, TypeVar

from bugrank.common.settings import ROWS_KEY

SCHEMA = 1
Row = TypeVar("Row")


class Document(TypedDict):
    """What every document has."""

    schema: int
    linked: NotRequired[str]  # how many issues were linked to commits, where issues were given
    warnings: list[str]


class Head(TypedDict):
    schema: int
    revision: str
    as_of: str
    linked: NotRequired[str]


class StudyDocument(Head, Document):
    """A document about one revision of one repository."""


class UnitLists(TypedDict, Generic[Row], total=False):
    """A document has the one list that its level names."""

    files: list[Row]
    classes: list[Row]
    functions: list[Row]


class LevelDocument(StudyDocument, UnitLists[Row]):
    level: str


def unit_list(level: str, rows: list[Row]) -> UnitLists[Row]:
    """Put the rows under their level's key."""
    lists: UnitLists[Row] = {}
    lists[ROWS_KEY[level]] = rows
    return lists


def rows_of(document: LevelDocument[Row]) -> list[Row]:
    return document[ROWS_KEY[document["level"]]]


def plain_number(value: float, digits: int = 4) -> float:
    """Round, so that the last bits of a sum do not reach the JSON. A whole number becomes an int."""
    rounded = round(float(value), digits)
    return int(rounded) if rounded.is_integer() else rounded
