"""JSON: the document itself."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice

from bugrank.documents.rows import LazyRows

_SPREAD_NUMBERS = re.compile(r"\[\n[-\d\s.,e]+\]")
_ROWS_IN_A_PIECE = 500


def render(document: object) -> str:
    """Write JSON in ASCII only, and with each list of numbers on one line."""
    text = json.dumps(document, indent=1, allow_nan=False)
    # The same data, but not a command to GitHub's runner when it stands in a log.
    text = text.replace("##[", r"##\u005b")
    return _SPREAD_NUMBERS.sub(lambda found: "".join(found[0].split()).replace(",", ", "), text) + "\n"


def pieces(document: Mapping[str, object]) -> Iterator[str]:
    """Give the text of `render`, for a document that may have lazy rows."""
    lazy = {key: rows for key, rows in document.items() if isinstance(rows, LazyRows)}
    rest = render({**document, **{key: [] for key in lazy}})
    for key, rows in lazy.items():
        opening = f'\n "{key}": ['
        start, _, rest = rest.partition(opening)
        yield start + opening
        waiting, comma = iter(rows), ""
        while some := list(islice(waiting, _ROWS_IN_A_PIECE)):
            yield comma + render({key: some}).removeprefix("{" + opening).removesuffix("\n ]\n}\n")
            comma = ","
        yield "\n " if comma else ""
    yield rest
