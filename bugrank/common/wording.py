"""Small pieces of text that every report shares."""

import re
import time

LAST_DATE = 253_402_300_799  # the end of the year 9999
# Control characters, line separators, and the marks that reorder text on screen.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_SPELLED_BYTES = re.compile(rb"\\x([89a-f][0-9a-f])")


def plural_of(noun: str) -> str:
    return noun + ("es" if noun.endswith(("x", "s")) else "s")


def count(number: float, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or plural_of(noun)}"


def percent(probability: float) -> str:
    """Write a chance as a percentage, but never 0% or 100%: a model is not that sure."""
    rounded = round(100 * probability)
    return "<1%" if rounded < 1 else ">99%" if rounded > 99 else f"{rounded}%"


def line_span(line: int, end_line: int) -> str:
    return f"{line}-{end_line}" if end_line > line else str(line)


def line_range(line: int, end_line: int) -> str:
    return f"lines {line}-{end_line}" if end_line > line else f"line {line}"


def without_parameters(name: str) -> str:
    """Shorten an overload's name, where its line tells it apart as well."""
    return name.partition("(")[0] or name


def shortened(text: str, room: int) -> str:
    return text if len(text) <= room else text[: room - 3] + "..."


def first_few(names: list[str], most: int) -> str:
    """Write "a, b and 3 more"."""
    hidden = len(names) - most
    return ", ".join(names[:most]) + (f" and {hidden:,} more" if hidden > 0 else "")


def iso_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def valid_text(path: str) -> str:
    r"""Spell bytes that are not UTF-8 as \xNN, so that every format can hold the path."""
    return path if path.isascii() else path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def path_bytes(path: str) -> bytes:
    """Undo `valid_text`: an address or a command can hold the bytes themselves."""
    return _SPELLED_BYTES.sub(lambda found: bytes.fromhex(found[1].decode()), path.encode())


def one_line(text: str) -> str:
    """Text that cannot break a line or steer a terminal or a CI runner."""
    text = text if text.isascii() else text.encode(errors="backslashreplace").decode()
    # GitHub's runner obeys "##[command]" anywhere in a line.
    text = text.replace("##[", r"##\x5b")
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
