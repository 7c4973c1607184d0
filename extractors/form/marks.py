"""The commas, semicolons, quotes and braces that a language leaves to taste."""

import re

from .brackets import Groups, is_call
from .styles import CLOSERS, OPENERS, Style, words
from .tokens import is_name, is_string

_NAME_IN_QUOTES = re.compile(rb'"([A-Za-z_$][\w$]*)"')
# In JavaScript: a word that goes on with the value before it, and one that needs more after it.
_GOES_ON = words("in instanceof as satisfies of extends implements")
_NEEDS_MORE = words(
    "return throw break continue yield async await else do let var const static get set new typeof void delete"
)
_CONTROL = words("if for while with await")
_BEFORE_A_BLOCK = words("if else for while switch catch finally")
_LEAVES = words("return break continue")


def drop_last_commas(groups: Groups, style: Style) -> None:
    tokens = groups.words
    for at in (at for at in range(1, len(tokens) - 1) if tokens[at] == b"," and tokens[at + 1] in style.last_comma):
        is_hole = tokens[at - 1] in (b",", b"[")
        if not is_hole and not (style.has_tuples and _may_make_a_tuple(groups, at + 1, style)):
            groups.dropped.add(at)


def _may_make_a_tuple(groups: Groups, closer: int, style: Style) -> bool:
    """Python's `a[1,]` does too."""
    sign, opener = groups.words[closer], groups.opener_of.get(closer)
    if sign == b"}" or (sign == b"]" and style.grammar != "py"):
        return False
    if opener is None:
        return True
    if is_call(groups, opener, style.grammar) == (sign == b")") and (sign == b")" or groups.word(opener - 1)):
        return False
    commas, in_lambda = 0, False
    for word in map(groups.word, groups.inside(opener)):
        in_lambda = word == b"lambda" or (in_lambda and word != b":")
        commas += word == b"," and not in_lambda
    return commas < 2


def tidy_javascript(groups: Groups) -> None:
    tokens, opened = groups.words, list[bytes]()
    for at, word in enumerate(tokens):
        if word in OPENERS:
            opened.append(word)
            if word == b"{" and tokens[at + 1 : at + 3] == [b'" "', b"}"]:  # a space that JSX keeps at a line's end
                groups.dropped |= {at, at + 1, at + 2}
        elif word in CLOSERS:
            del opened[-1:]
        elif word == b";":
            if opened[-1:] != [b"("] and _is_implied(groups, at):
                groups.dropped.add(at)
        elif word == b",":
            # The members of a type may have either.
            ends_member = opened[-1:] in ([], [b"{"]) and _is_key(groups, at + 1)
            if ends_member or groups.word(at + 1) in (b">", b">="):
                groups.dropped.add(at)
        elif word == b"|":
            if groups.word(at - 1) in (b"=", b">=", b":", b"(", b"<", b",", b"[", b"=>", b"?", b"as", b"extends"):
                groups.dropped.add(at)
        elif found := _NAME_IN_QUOTES.fullmatch(word):
            is_key = groups.word(at - 1) in (b"{", b",", b";") and groups.word(at + 1) in (b":", b"(")
            tokens[at] = found[1] if is_key else word


def _is_key(groups: Groups, at: int) -> bool:
    is_word = is_name(groups.word(at)) or is_string(groups.word(at))
    end = at if is_word else groups.closer_of.get(at) if groups.word(at) == b"[" else None
    return end is not None and (groups.word(end + 1) == b":" or groups.words[end + 1 : end + 3] == [b"?", b":"])


def _is_implied(groups: Groups, at: int) -> bool:
    """Whether the statement would end at a semicolon even without it, because nothing else would be valid."""
    before, after = groups.word(at - 1), groups.word(groups.kept_beside(at, 1))
    if before == b")" and _may_end_a_head(groups, at - 1):
        return False
    if after in (b"}", b";", b"") or before == b"{" or (before == b"}" and _ends_a_block(groups, at - 1)):
        return True
    if after == b"[" and _is_key(groups, at + 1):  # a member of a type
        return True
    starts_anew = after in (b"@", b"#", b"!") or after[:1] == b'"' or (is_name(after) and after not in _GOES_ON)
    needs_more = before in _NEEDS_MORE and groups.word(at - 2) != b"." and before != b"void"
    return starts_anew and not needs_more


def _ends_a_block(groups: Groups, closer: int) -> bool:
    """Tell the brace of an `if` or a loop from that of a value, which the next line could call."""
    if (opener := groups.opener_of.get(closer)) is None:
        return False
    head = groups.word(groups.opener_of.get(opener - 1, opener) - 1)
    return head in _BEFORE_A_BLOCK


def _may_end_a_head(groups: Groups, closer: int) -> bool:
    """After `if (a)`, a semicolon is the body."""
    if (opener := groups.opener_of.get(closer)) is None:  # the text starts at a definition, which no head holds
        return False
    keyword, earlier = groups.word(opener - 1), groups.word(opener - 2)
    ends_do = keyword == b"while" and groups.word(groups.opener_of.get(opener - 2, 0) - 1) == b"do"
    return keyword in _CONTROL and earlier != b"." and not ends_do and (keyword != b"await" or earlier == b"for")


def tidy_rust(groups: Groups) -> None:
    """An arm or a closure with one expression needs no braces, and a block that ends an arm no comma."""
    tokens = groups.words
    for at, word in enumerate(tokens):
        if word == b"," and groups.word(at + 1) in (b">", b"{", b";") and groups.word(at - 1) != b")":
            groups.dropped.add(at)  # the last of the generics, or of a `where`
        elif word == b"=>":
            _drop_comma_of_arm(groups, at)
    for opener, closer in groups.closer_of.items():
        if tokens[opener] != b"{":
            continue
        before, first = groups.word(opener - 1), groups.word(opener + 1)
        ends = [at for at in groups.inside(opener) if tokens[at] == b";"]
        if ends[-1:] == [closer - 1] and groups.word(ends[-2] + 1 if ends[1:] else opener + 1) in _LEAVES:
            groups.dropped.add(ends.pop())
        is_closure = before in (b"|", b"||") and groups.word(closer + 1) in (b",", b")", b";", b"]", b"}")
        if (before == b"=>" or is_closure) and not ends and first not in (b"}", b"#"):
            groups.drop_pair(opener)


def _drop_comma_of_arm(groups: Groups, arrow: int) -> None:
    """The next arrow shows well enough where an arm ends."""
    at = arrow + 1
    while groups.word(at) not in (b",", b"=>", b"", *CLOSERS):
        at = groups.closer_of.get(at, at) + 1
    if groups.word(at) == b",":
        groups.dropped.add(at)
