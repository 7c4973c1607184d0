"""A file's source as the ledger reads it."""

import codecs

from .endings import NOTEBOOK, Dialect
from .notebooks import code_in_place
from .text import decode

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)  # the first starts UTF-32's other too
_BYTES_TESTED = 8000  # for a NUL, as git does


def source_text(content: bytes, dialect: Dialect) -> bytes | None:
    """Give the code with each line where the file has it. None for a binary file, or a notebook that is damaged."""
    if dialect == NOTEBOOK:
        return code_in_place(content)
    if content.startswith(_WIDE_MARKS):
        content = decode(content).encode()
    return None if b"\0" in content[:_BYTES_TESTED] else content
