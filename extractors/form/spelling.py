"""One spelling for each string and number."""

import re

from .styles import Style

_ESCAPE = re.compile(rb"\\(?:[xuU][\da-fA-F]+|.)", re.S)
_KNOWN_IN_PYTHON = b"\n\\abfnrtvN01234567"
_FIELD = re.compile(rb"\{\{|\{[^{}]*")
_IN_FIELD = re.compile(rb"""("[^"]*"|'[^']*')|((?<=\w) +(?=\w))| +""")
_FORMAT = re.compile(rb"(?:![rsa]|:[^\])'\"]*|=[^\w(\[=]*)\Z")
_PLACEHOLDER = re.compile(rb"\$\{[^{}`]*\}")
_LAST_COMMA_IN_PLACEHOLDER = re.compile(rb",?\n *(?=\)[^{\s]*\})")
_DECIMAL = re.compile(rb"([\d_]*)(\.[\d_]*?)0*(e.*|j|i)?")


def string_token(literal: bytes, prefix: bytes, style: Style) -> bytes:
    """Spell a string so that those with the same value are equal. Where that is not sure, it stays as it is."""
    quote = literal[:3] if style.grammar == "py" and literal[:3] in (b'"""', b"'''") else literal[:1]
    if quote[:1] not in b"\"'`" or len(literal) < 2 * len(quote) or not literal.endswith(quote):
        return prefix + literal
    body = literal[len(quote) : -len(quote)].replace(b"\r\n", b"\n")
    if style.grammar == "py":
        return _python_string(body, prefix.lower())
    if style.grammar == "js" and quote == b"`":
        body = _LAST_COMMA_IN_PLACEHOLDER.sub(b"\n", body)
        return b"`%s`" % _PLACEHOLDER.sub(lambda found: _without_layout(found[0]), body)
    if style.grammar == "js":
        return b'"%s"' % _ESCAPE.sub(_plain_escape, body)
    if style.equal_quotes and not any(sign in body for sign in b"\\#$"):
        return b'"%s"' % body
    return quote + body + quote


def joined_strings(one: bytes, other: bytes) -> bytes | None:
    """Give the token for two strings that stand side by side, if they are of one kind."""
    start = one[: one.find(b'"') + 1]
    return one[:-1] + other[len(start) :] if start in (b'"', b'b"') and other.startswith(start) else None


def number_token(number: bytes, style: Style) -> bytes:
    number = number.lower()
    if number.startswith(b"0x"):
        return number
    number = number.replace(b"e+", b"e")
    if found := _DECIMAL.fullmatch(number):
        whole, fraction, rest = found.groups(b"")
        # Only in JavaScript is 1.0 the same as 1.
        return (whole or b"0") + (fraction.rstrip(b".") if style.grammar == "js" else fraction) + rest
    return number


def _python_string(body: bytes, prefix: bytes) -> bytes:
    """Spell it as an f-string that is not raw."""
    if b"\\" in body:
        body = body.replace(b"\\", b"\\\\") if b"r" in prefix else _ESCAPE.sub(_python_escape, body)
    if b"f" in prefix or b"t" in prefix:
        body = _FIELD.sub(_field, body)
    else:
        body = body.replace(b"{", b"{{").replace(b"}", b"}}")
    return b'%s"%s"' % (prefix.translate(None, b"fru"), body)


def _python_escape(found: re.Match[bytes]) -> bytes:
    is_known = len(found[0]) > 2 or found[0][1] in _KNOWN_IN_PYTHON + b"'\""
    return _plain_escape(found) if is_known else b"\\" + found[0]


def _plain_escape(found: re.Match[bytes]) -> bytes:
    escape = found[0]
    if escape[1] in b"'\"":
        return escape[1:]
    # Only so many digits are the escape's own.
    end = {ord("x"): 4, ord("u"): 6, ord("U"): 10}.get(escape[1], 2)
    return escape[:2] + escape[2:end].lower() + escape[end:]


def _field(found: re.Match[bytes]) -> bytes:
    """Spaces in a format count, and so do all in a field that prints its own text."""
    ending = _FORMAT.search(found[0])
    if ending and (ending[0].startswith(b"=") or found[0][: ending.start()].rstrip().endswith(b"=")):
        return found[0]
    end = ending.start() if ending else len(found[0])
    return _without_layout(found[0][:end]) + found[0][end:]


def _without_layout(code: bytes) -> bytes:
    """Tidy the code inside a string."""

    def tidy(found: re.Match[bytes]) -> bytes:
        if found[1]:
            return b'"%s"' % found[1][1:-1]
        return b" " if found[2] else b""

    return _IN_FIELD.sub(tidy, code.replace(b"\n", b" "))
