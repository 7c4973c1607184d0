"""What a line of code does, by its look alone: a few counts, and whether it is of a kind that seldom holds a bug."""

import re

import numpy as np

_STRING = re.compile(rb""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""")
_BEFORE_NO_CALL = re.compile(rb"\b(?:if|for|while|switch|catch|return|in|not|and|or)\(")
_MEMBER_SIGN = re.compile(rb"->|::")
# Literals alone, perhaps under a key.
_DATA = rb"""[][{}(]*(?:[.\w"]+(?::|=>?))?(?:[][{}(),:"-]|\d[\w.]*+|(?i:true|false|null|nil|none))*+[,;]?$"""
_LOG_TEXT = (
    rb"(?i:(?:self\.|this\.)?_?(?:[a-z]*_?log\w*|console|pr_\w+|[fv]?print\w*|puts|warn\w*|debug\w*|trace|info))[.(!]"
)
_DATA_OR_LOG_TEXT = re.compile(rb"\n(?:(%s)|%s)" % (_DATA, _LOG_TEXT), re.M)
_COUNTS = ("calls", "members", "operators")
_BITS_IN_A_COUNT, _LARGEST_COUNT = 4, 15
_IS_DATA, _IS_LOG_TEXT = 1 << 12, 1 << 13


def _table(signs: bytes) -> np.ndarray:
    return np.isin(np.arange(256), list(signs))


_IS_LETTER = _table(b"_$abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
_IS_IN_NAME, _IS_OPERATOR = _IS_LETTER | _table(b"0123456789"), _table(b"+-*/%<>=!&|^~?")


def contents_of(code_lines: list[bytes]) -> np.ndarray:
    """Pack what each line holds into 16 bits, which `unpacked` reads. The lines are those of `read_code`."""
    if not code_lines:
        return np.zeros(0, np.uint16)
    plain = _MEMBER_SIGN.sub(b".", _BEFORE_NO_CALL.sub(b" (", _STRING.sub(b'""', b"\n".join([b"", *code_lines]))))
    text = np.frombuffer(plain, np.uint8)
    before, after, starts = np.roll(text, 1), np.roll(text, -1), np.flatnonzero(text == ord("\n"))
    counted = (
        (text == ord("(")) & _IS_IN_NAME[before],
        (text == ord(".")) & _IS_LETTER[after],
        _IS_OPERATOR[text] & ~_IS_OPERATOR[before],
    )
    packed = np.zeros(len(code_lines), int)
    for at, found in enumerate(counted):
        packed |= np.minimum(np.add.reduceat(found, starts, dtype=int), _LARGEST_COUNT) << at * _BITS_IN_A_COUNT
    flags = {
        found.start(): _IS_DATA if found.lastindex else _IS_LOG_TEXT for found in _DATA_OR_LOG_TEXT.finditer(plain)
    }
    packed[starts.searchsorted(list(flags))] |= np.array(list(flags.values()), int)
    return packed.astype(np.uint16)


def unpacked(contents: np.ndarray) -> dict[str, np.ndarray]:
    counts = {name: contents >> at * _BITS_IN_A_COUNT & _LARGEST_COUNT for at, name in enumerate(_COUNTS)}
    return counts | {"is_data": contents & _IS_DATA > 0, "is_log_text": contents & _IS_LOG_TEXT > 0}
