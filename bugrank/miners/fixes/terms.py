"""Messages as arrays of terms (words and pairs of words), found without a Python loop over words.

A word's key is its first eight letters read as one integer, which also folds "document" and "documentation" together.
"""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

CHARACTERS_READ = 1000
# Where a term stands. An opening word starts the subject, or follows a prefix such as "http:" or "ABC-12".
OPENING, SUBJECT, BODY = range(3)

_MIX = np.uint64(0x9E3779B97F4A7C15)
_SLOT_BITS, _SHARED = 17, -1
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], dtype=np.uint64)
_IS_LETTER = bytes(chr(byte) in string.ascii_lowercase + "#" for byte in range(256))
_ENDS_PREFIX = np.array([chr(byte) in ":])" + string.digits for byte in range(256)])
_EXCEPTION_TAIL = int.from_bytes(b"xception", "little")
_EXCEPTION = int.from_bytes(b"exceptio", "little")
_NAME = int.from_bytes(b"a_b", "little")
_ISSUE_KEY = int.from_bytes(b"abc-12", "little")
_HYPHEN_AND_DIGITS = int.from_bytes(b"-00", "little")
_IGNORE_DIGIT_VALUES = 0xF0F0FF  # keeps one byte, and the half of the next two that all digits share
_WORD_AS_WRITTEN = re.compile(rb"[a-z#]+(?:-\d\d+|(?<=#)\d+)?")
# "Reported-by" is no noise: what gets reported is mostly bugs. "Closes" is: some projects put it on every commit.
_NOISE_LINE = re.compile(
    rb"\n(?!reported-by)(?:(?:[a-z-]{2,20}+(?<=-by|-id|-on|-to)|cc|link|pr-url):|closes:? (?:#|http))[^\n\0]*"
)
# Names in code say nothing about the commit (`Style/Lint` is no style fix), unless they name an error.
_CODE = re.compile(rb"`[^`\n\0]{1,100}+(?<!error)(?<!exception)`(?![a-z])")
_FIXED_AS_ADJECTIVE = re.compile(rb"fixed(?:-(?=[a-z])|(?<= a fixed) )")
_URL_TAIL = re.compile(rb"://[!-~]*")


@dataclass(frozen=True)
class Terms:
    """The words of some messages, then their pairs of neighbouring words."""

    text: bytes
    messages: int
    owner: np.ndarray  # for each term, its message
    key: np.ndarray
    place: np.ndarray
    start: np.ndarray  # for each word, its offset in the text
    pair_start: np.ndarray  # for each pair, its first word

    def spell(self, term: int) -> str:
        if term < len(self.start):
            word = _WORD_AS_WRITTEN.match(self.text, self.start[term])
            return word[0].decode() if word else ""
        first = self.pair_start[term - len(self.start)]
        return f"{self.spell(first)} {self.spell(first + 1)}"


def read_terms(texts: Sequence[str]) -> Terms:
    """The terms of lower-case messages, without sign-offs, URLs and names from the code."""
    # As bytes, or one wide character would widen the whole batch.
    joined = b"\0".join([text[:CHARACTERS_READ].encode(errors="replace").replace(b"\0", b" ") for text in texts])
    text = (b"\0%s\0        " % joined).replace("’".encode(), b"").replace(b"'", b"")
    for noise in (_NOISE_LINE, _URL_TAIL, _CODE, _FIXED_AS_ADJECTIVE):
        text = noise.sub(b" ", text)
    characters = np.frombuffer(text, np.uint8)
    start, end, key = _read_words(text)

    borders = np.flatnonzero(characters == 0)[: len(texts) + 1]
    breaks = np.flatnonzero((characters == 10) | (characters == 0))
    first_word = np.searchsorted(start, borders)
    first_of_body = np.searchsorted(start, breaks[np.searchsorted(breaks, borders[:-1], side="right")])
    owner = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(first_word))
    in_body = np.arange(len(start)) >= first_of_body[owner]
    follows = np.zeros(len(start), bool)
    follows[1:] = (owner[1:] == owner[:-1]) & (in_body[1:] == in_body[:-1])

    place = in_body.astype(np.int8) + SUBJECT
    pair_start = np.flatnonzero(follows) - 1
    pair_place = place[pair_start]
    subject = np.flatnonzero(~in_body)
    prefixed = _ENDS_PREFIX[characters[start[subject] - 2]] & (subject - first_word[owner[subject]] <= 4)
    place[subject[prefixed | ~follows[subject]]] = OPENING
    after, before = characters.take(end), characters.take(start - 1)
    in_name = (after == ord("_")) | (before == ord("_")) | ((after == ord("/")) & (place != OPENING))
    key[in_name] = _NAME
    return Terms(
        text,
        len(texts),
        np.concatenate([owner, owner[pair_start]]),
        np.concatenate([key, _pair_keys(key[:-1], key[1:])[pair_start]]),
        np.concatenate([place, pair_place]),
        start,
        pair_start,
    )


def term_keys(terms: Sequence[str]) -> np.ndarray:
    """The keys that `read_terms` gives to these words and pairs."""
    _, _, key = _read_words(f" {' '.join(terms)}         ".encode())
    is_pair = np.array([" " in term for term in terms], bool)
    last = np.cumsum(is_pair + 1) - 1
    return np.where(is_pair, _pair_keys(key[last - 1], key[last]), key[last])


def _read_words(text: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    letters = np.frombuffer(text.translate(_IS_LETTER), bool)
    edges = np.flatnonzero(letters[1:] != letters[:-1]) + 1
    start, end = edges[::2], edges[1::2]
    length = end - start
    eight_from = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    key = eight_from[start] & _MASKS[np.minimum(length, 8)]
    # NullPointerException and its kin all say the same thing.
    long = np.flatnonzero(length > 9)
    key[long[eight_from[end[long] - 8] == _EXCEPTION_TAIL]] = _EXCEPTION
    # So do issue keys, whatever the project: a word, a hyphen and two digits.
    before_number = eight_from[end] & _IGNORE_DIGIT_VALUES == _HYPHEN_AND_DIGITS
    key[before_number] = _ISSUE_KEY
    return start, end, key


def _pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    mixed = first * _MIX
    return (mixed ^ (mixed >> np.uint64(32))) * _MIX + second


class KeyIndex:
    """Finds the positions of distinct keys, for a whole array at once.

    Most keys have a slot of their own in a table, which is five times as quick as a search. The others are searched.
    """

    def __init__(self, keys: np.ndarray) -> None:
        self._keys, self._order, slots = keys, np.argsort(keys), _slots_of(keys)
        self._table = np.zeros(2**_SLOT_BITS, np.int32)
        self._table[slots] = np.where(np.bincount(slots)[slots] > 1, _SHARED, np.arange(len(keys)))

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Give each key's position, or -1."""
        places = self._table.take(_slots_of(keys))
        shared = np.flatnonzero(places == _SHARED)
        places[shared] = self._order.take(self._keys.searchsorted(keys[shared], sorter=self._order), mode="clip")
        return np.where(self._keys.take(places) == keys, places, -1)


def _slots_of(keys: np.ndarray) -> np.ndarray:
    return (keys * _MIX >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
