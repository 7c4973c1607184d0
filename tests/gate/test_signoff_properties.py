from hypothesis import given
from hypothesis import strategies as st

from bugrank.gating.signoffs import SignOff, parse, with_added

# Git's paths are bytes, which need not be UTF-8.
raw_paths = st.binary(min_size=1).map(lambda path: path.decode(errors="surrogateescape"))
paths = st.sampled_from(["a.py", "#1", "version 2", "======="]) | st.text(min_size=1) | raw_paths
blob_ids = (st.binary(min_size=20, max_size=20) | st.binary(min_size=32, max_size=32)).map(bytes.hex)
sign_offs = st.builds(
    SignOff, paths, blob_ids, st.text(min_size=1).filter(str.strip), fingerprints=st.lists(blob_ids).map(tuple)
)
batches = st.lists(sign_offs, max_size=5)


@given(st.lists(batches, min_size=1, max_size=3))
def test_the_newest_sign_off_of_each_path_is_read_back(batches):
    content, newest = None, {}
    for batch in batches:
        content = with_added(content, batch)
        newest |= {entry.path: entry for entry in batch}
    assert sorted(parse(content)) == sorted(newest.values())


@given(batches, sign_offs, st.sampled_from([b"\n", b"\r\n"]))
def test_a_new_path_adds_one_line_and_changes_no_other(batch, new, line_end):
    others = [entry for entry in batch if entry.path != new.path]
    before = with_added(None, others).replace(b"\n", line_end)
    after = with_added(before, [new]).splitlines(keepends=True)
    (added,) = set(after) - set(before.splitlines(keepends=True))
    after.remove(added)
    assert b"".join(after) == before
    assert added.endswith(line_end)


@given(batches, st.sampled_from(["utf-8-sig", "utf-16"]))
def test_an_editor_may_save_the_file_with_a_byte_order_mark(batch, encoding):
    content = with_added(None, batch)
    assert parse(content.decode().encode(encoding)) == parse(content)
