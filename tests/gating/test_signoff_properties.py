from functools import reduce

from hypothesis import given
from hypothesis import strategies as st

from bugrank.gating.signoffs import SignOff, parse, with_added

# Git's paths are bytes, which need not be UTF-8.
raw_paths = st.binary(min_size=1).map(lambda path: path.decode(errors="surrogateescape"))
paths = st.sampled_from(["a.py", "#1", "version 2", "=======", "path"]) | st.text(min_size=1) | raw_paths
fingerprints = st.just("ab") | st.binary(min_size=10, max_size=10).map(bytes.hex)
changes = st.just({"a.py": "ab"}) | st.dictionaries(paths, fingerprints, min_size=1, max_size=3)
reasons, bases = st.text(min_size=1).filter(str.strip), st.sampled_from(["", "ab" * 20])
sign_offs = st.builds(SignOff, changes, reasons, by=st.text(), at=st.text(), base=bases)
batches = st.lists(sign_offs, min_size=1, max_size=8)


def written(entries):
    return reduce(with_added, entries, None)


def by_change(entries):
    return {frozenset(entry.change.items()): entry for entry in entries}


@given(batches)
def test_the_newest_sign_off_of_each_change_is_read_back(batch):
    read = parse(written(batch))
    assert (by_change(read), len(read)) == (by_change(batch), len(by_change(batch)))


@given(batches, sign_offs, st.sampled_from([b"\n", b"\r\n"]))
def test_a_new_change_adds_one_line_and_changes_no_other(batch, new, line_end):
    others = [SignOff({"first.py": "00"}, "Read"), *(entry for entry in batch if entry.change != new.change)]
    before = written(others).replace(b"\n", line_end)
    after = with_added(before, new).splitlines(keepends=True)
    (added,) = set(after) - set(before.splitlines(keepends=True))
    after.remove(added)
    assert b"".join(after) == before
    assert added.endswith(line_end)


@given(batches, st.sampled_from(["utf-8-sig", "utf-16"]))
def test_an_editor_may_save_the_file_with_a_byte_order_mark(batch, encoding):
    content = written(batch)
    assert parse(content.decode().encode(encoding)) == parse(content)
