"""What an edit did to a line, apart from the code around it."""

import re

from .alignment import differences

_TOKEN = re.compile(rb"[\w$\x80-\xff]+|.", re.S)
_LONGEST_LINE = 1000
FILLS_A_STRING = re.compile(rb"""\b[rR]?[fF][rR]?["']|["']\.format\(|\$\{|\$"[^"]*\{""")
_PLACEHOLDER = re.compile(
    rb"""%(?:\(\w+\))?[-+#\d.]*[a-zA-Z](?:(?!\w)|(?<![\n"')]%.))|(?<=\{)\d+|![rsa](?=[:}])|:[-+<>#\d.]*[a-zA-Z]?(?=\})"""
    rb"""|\.format\(|\b[fFuU][rR]?(?=["'])|\b(?:str|repr)\("""
)
_WORD, _LOGIC = re.compile(rb"\w+"), re.compile(rb"[<>!=]=|[-<>&|*/]|\b(?:not|and|or|if)\b")


def replaced_parts(old: bytes, new: bytes) -> list[tuple[bytes, bytes]]:
    """List each piece of the old line with what stands in its place, once. Either may be empty."""
    if max(len(old), len(new)) > _LONGEST_LINE:
        return [(old, new)]
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    if len(before) == len(after):
        pairs = {pair: None for pair in zip(before, after, strict=True) if pair[0] != pair[1]}
        if len(pairs) == 1:  # a rename, which is the most usual and needs no search
            return list(pairs)
    found = _insertions(before, after) or [
        (b"".join(before[each.old_start : each.old_end]), b"".join(after[each.new_start : each.new_end]))
        for each in differences(before, after)
    ]
    return list(dict.fromkeys(found))


def only_fills_strings_another_way(old: bytes, new: bytes) -> bool:
    """Tell a step from `%`, `+` or `format` to a template. It moves names into a string, and keeps all of them."""
    if not FILLS_A_STRING.search(new):
        return False
    before, after = _PLACEHOLDER.sub(b" ", old), _PLACEHOLDER.sub(b" ", new)
    return (
        _PLACEHOLDER.findall(old) != _PLACEHOLDER.findall(new)
        and set(_WORD.findall(before)) == set(_WORD.findall(after))
        and sorted(_LOGIC.findall(before)) == sorted(_LOGIC.findall(after))
    )


def _insertions(before: list[bytes], after: list[bytes]) -> list[tuple[bytes, bytes]]:
    """List what was put in, if nothing else happened. A diff would cut the same annotation differently on each line."""
    if len(after) < len(before):
        return []
    # The last colon of `def f(a: int) -> int:` is the old one.
    same_end = next((at for at in range(len(before)) if before[~at] != after[~at]), len(before))
    before, after = before[: len(before) - same_end], after[: len(after) - same_end]
    runs, kept = [b""], 0
    for token in after:
        if before[kept : kept + 1] == [token]:
            runs.append(b"")
            kept += 1
        else:
            runs[-1] += token
    return [(b"", run) for run in runs if run] if kept == len(before) else []
