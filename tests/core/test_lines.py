from hypothesis import given
from hypothesis import strategies as st

from workbench.core.lines import Lines
from workbench.core.source import Source
from workbench.model.patch import Patch

words = st.text("abµ ", min_size=1, max_size=3)


@given(
    st.lists(words, min_size=1, max_size=5),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-16"]),
    st.data(),
)
def test_an_edit_changes_only_its_lines(texts, end, codec, data):
    lines = Lines.read(Source("file", "".join(text + end for text in texts).encode(codec)))
    put = data.draw(st.dictionaries(st.integers(0, len(texts) + 2), words))
    remove = data.draw(st.sets(st.integers(0, len(texts) - 1))) - put.keys()
    expected = [text for line, text in sorted((dict(enumerate(texts)) | put).items()) if line not in remove]
    assert lines.edit(put, remove).to_bytes() == "".join(text + end for text in expected).encode(codec)


def test_a_line_that_is_added_does_not_run_into_an_unended_one():
    lines = Lines.read(Source("file", b"a\r\nb"))
    assert lines.edit({1: "c"}).to_bytes() == b"a\r\nc"
    assert lines.edit({lines.next_id: "c"}).to_bytes() == b"a\r\nb\r\nc\r\n"


def test_two_patches_in_one_do_what_they_do_in_turn():
    lines = Lines.read(Source("file", b"a\nb\nc\nd\n"))
    both = Patch({0: "x", 1: "y"}, [2, 3]).then(Patch({2: "z"}, [1]))
    assert lines.edit(both.put, both.remove).to_bytes() == b"x\nz\n"
