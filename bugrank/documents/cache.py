"""The document of `bugrank cache`."""

from typing import TypedDict

from bugrank.documents import Document


class KindRow(TypedDict):
    kind: str
    entries: int
    bytes: int


class CacheDocument(Document):
    folder: str
    limit: int  # bytes
    kinds: list[KindRow]
