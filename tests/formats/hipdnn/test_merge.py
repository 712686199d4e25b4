import pytest

import workbench as wb
from tests.support.configs import ANY_BATCH, CONV, MATMUL, codes, config, entry, parsed, text_of

OURS = config(entry(CONV, "A", 1.0), entry(MATMUL, "A", 1.0))
THEIRS = config(entry(CONV, "B", 0.5), entry(MATMUL, "B", 0.99), entry("reduction in=8 reduction_mode=ADD", "B"))


@pytest.mark.parametrize(("policy", "engines"), [("ours", "AAB"), ("theirs", "BBB"), ("faster", "BAB")])
def test_policies(policy, engines):
    merged = wb.merge(OURS, THEIRS, policy=policy)
    assert "".join(merged.document.table()["engine"]) == engines
    assert [conflict.problem for conflict in merged.conflicts] == [CONV, MATMUL]
    assert parsed(merged.document.to_bytes()).table().drop("id").equals(merged.document.table().drop("id"))


def test_refuse_gives_no_document_until_each_conflict_is_settled():
    partly = wb.merge(OURS, THEIRS, choices={CONV: "theirs"})
    with pytest.raises(wb.WorkbenchError, match="1 conflict, first matmul"):
        _ = partly.document
    merged = wb.merge(OURS, THEIRS, choices={CONV: "theirs", MATMUL: "ours"}).document
    assert ("".join(merged.table()["engine"]), len(merged.edits)) == ("BAB", 1)


def test_an_added_entry_is_lifted_above_our_pattern():
    merged = wb.merge(config(entry(ANY_BATCH, "A")), config(entry(CONV, "B")))
    assert (merged.document.resolve(CONV).engine_name, codes(merged.document)) == ("B", [])
    assert "went above" in merged.notes[0]


def test_an_entry_that_stays_shadowed_is_announced():
    merged = wb.merge(config(entry(MATMUL)), config(entry(ANY_BATCH, "A"), entry(CONV, "B")))
    assert "is shadowed by entry 1" in merged.notes[0]


def test_several_files_in_other_layouts_take_ours():
    compact = parsed(text_of(entry(MATMUL, "B")).replace("\n", ""))
    old = config({"op": "conv_fprop", "engine_name": "C", "tensors": [{"dim": [1]}, {"dim": [2]}]}, version=1)
    merged = wb.merge(config(entry(CONV)), compact, old).document
    assert merged.to_bytes().decode() == text_of(entry(CONV), entry(MATMUL, "B"), entry("conv_fprop x=1 w=2", "C"))


def test_an_ignored_file_or_an_unknown_policy_is_refused():
    with pytest.raises(wb.WorkbenchError, match="ignores the whole file"):
        wb.merge(OURS, config(None))
    with pytest.raises(wb.WorkbenchError, match="Choose from"):
        wb.merge(OURS, THEIRS, policy="newest")
