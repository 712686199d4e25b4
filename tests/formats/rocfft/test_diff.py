import json

import workbench as wb
from tests.formats.rocfft.support import AFTER, ARCH, BEFORE, entries_of, map_of, opened, step


def test_changes_are_told_in_words():
    diff = wb.diff(BEFORE, AFTER)
    told = dict(diff.changes().select("problem", "what_changed").rows())
    assert told["64_sp_ip_complex"] == "Row FFT 64: wgs 128 → 256, tpt 8 → 16, factors 8·8 → 4·4·4"
    assert told["256_256_dp_op_complex"] == "2D: rows and transpose, twice → 2D: rows, then columns"
    assert diff.summary().sentence == "3 changed, 2 added, 1 removed, of 14 roots."
    assert diff.gate() == ["1 root lost."]


def test_only_the_differing_settings_are_marked():
    pairs = wb.diff(BEFORE, AFTER).plans(ARCH, "64_100_96_sp_op_complex")
    assert [(pair.depth, pair.fields) for pair in pairs] == [
        (0, ()),
        (1, ()),
        (2, ()),
        (2, ()),
        (1, ("half_lds", "tpb", "wgs")),
    ]


def test_numbering_order_and_version_are_no_change():
    data = json.loads(wb.load(AFTER).prune().to_bytes())
    other = opened(json.dumps({"Version": 2, "Data": data["Data"][::-1]}))
    assert wb.diff(AFTER, other).changes().is_empty()


def test_a_callback_leaf_is_named():
    entries = entries_of()
    builtin = entries["leafnode_token_builtin_kernel"]
    builtin.append(step("CS_KERNEL_APPLY_CALLBACK", ("kernel_token_builtin_kernel", 0), kind="SOL_LEAF_NODE"))
    pointer = {"child_token": "leafnode_token_builtin_kernel", "child_option": len(builtin) - 1}
    entries["400_sp_op_real_fwd"][0]["solution_childnodes"].insert(0, pointer)
    assert wb.diff(map_of(entries), BEFORE).changes()["what_changed"].to_list() == ["callback leaf removed"]


def test_two_gpus_are_compared_by_token_under_a_warning():
    diff = wb.diff(BEFORE, opened(AFTER.read_text().replace(ARCH, "gfx942")))
    assert diff.table()["change"].equals(wb.diff(BEFORE, AFTER).table()["change"])
    assert "different GPUs" in diff.summary().warnings[0]
    assert diff.plans("gfx942", "64_sp_ip_complex")[0].before.address.arch == ARCH


def test_empty_maps_compare():
    assert wb.diff(map_of({}), map_of({})).summary().sentence == "No change in 0 roots."
    assert set(wb.diff(map_of({}), BEFORE).table()["change"]) == {"added"}
