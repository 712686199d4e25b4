import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.formats.rocfft.support import AFTER, ARCH, BEFORE, codes, opened
from workbench.core.edits import write_script
from workbench.core.errors import EditError, SaveConflict

OLD, NEW = wb.load(BEFORE), wb.load(AFTER)
SHARED = (ARCH, "kernel_len100_single_sbcc", 0)
SHARERS = ["64_100_96_sp_op_complex", "64_100_sp_ip_complex", "64_100_sp_op_complex"]


def changed(before, after):
    return sorted(wb.diff(before, after).changes()["problem"])


def test_a_shared_kernel_changes_for_all_of_its_roots():
    edited = OLD.set_kernel(*SHARED, tpb=6)
    assert OLD.roots_using(*SHARED) == SHARERS == changed(OLD, edited)
    assert edited.table("kernels").filter(token=SHARED[1]).select("tpb", "wgs").rows() == [(6, 60)]
    assert OLD.set_kernel(*SHARED, tpb=12) is OLD


@pytest.mark.parametrize("root", SHARERS)
def test_or_for_one_root_alone(root):
    edited = opened(OLD.set_kernel(*SHARED, root=root, factors=[5, 5, 4]).to_bytes())
    assert changed(OLD, edited) == [root]
    assert not edited.check()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"factors": [10, 5]}, "multiply to 50"),
        ({"wgs": 64}, "must be tpb × tpt"),
        ({"tpb": 0}, "at least 1"),
        ({"tpb": 1 << 30}, "wgs is .* under"),
        ({"tpb": True}, "tpb is .* whole number"),
        ({"half_lds": "yes"}, "half_lds is .* true or false"),
        ({"ebtype": "NONE"}, "not a tunable"),
        ({"tpb": 2, "root": "64_sp_ip_complex"}, "does not use"),
        ({"tpb": 2, "root": "64_100_sp_op_complx"}, "Did you mean"),
    ],
)
def test_a_bad_edit_says_why(settings, message):
    with pytest.raises(EditError, match=message):
        OLD.set_kernel(*SHARED, **settings)


def test_half_lds_is_refused_where_it_gives_wrong_results():
    with pytest.raises(EditError, match="wrong results"):
        OLD.set_kernel(ARCH, "kernel_len256_double_sbrc", 0, half_lds=True)


def test_a_removed_root_is_not_replaced_by_a_step():
    edited = OLD.remove_root(ARCH, "64_sp_ip_complex")
    assert changed(OLD, edited) == ["64_sp_ip_complex"]
    assert not edited.resolve("64_sp_ip_complex").found


def test_ids_outlive_renumbering():
    before, after = (m.table("kernels").filter(used=True) for m in (NEW, NEW.prune()))
    assert not before["option"].equals(after["option"])
    assert before.drop("option").equals(after.drop("option"))


def test_a_merge_shows_conflicts_and_settles_them():
    refused = wb.merge(OLD, NEW)
    conflicts = {conflict.problem: (conflict.ours, conflict.theirs) for conflict in refused.unsettled}
    assert conflicts.keys() == {"64_sp_ip_complex", "256_256_dp_op_complex", "64_100_96_sp_op_complex"}
    assert conflicts["256_256_dp_op_complex"][1] == "2D: rows, then columns 256×256"
    merged = wb.merge(OLD, NEW, policy="theirs", choices={"64_sp_ip_complex": "ours"}).document
    assert changed(NEW, merged) == ["343_dp_ip_complex", "64_sp_ip_complex"]
    assert wb.merge(merged, NEW, policy="ours").document.edits == merged.edits


def test_the_python_of_the_edits_makes_them_again():
    edited = OLD.set_kernel(*SHARED, root=SHARERS[0], tpb=6).merge_roots(NEW, [(ARCH, "64_sp_ip_complex")]).prune()
    edited, _ = edited.remove_root(ARCH, SHARERS[1]).add_node(ARCH, "it's", {"sol_node_type": "SOL_BUILTIN_KERNEL"})
    names = {}
    exec(write_script(edited), names)
    assert names["doc"].to_bytes() == edited.to_bytes()


def test_a_save_loses_no_other_write_and_tells_how_to_use_the_map(tmp_path):
    path = tmp_path / "my map.dat"
    path.write_bytes(BEFORE.read_bytes())
    edited = wb.load(path).set_kernel(*SHARED, tpb=6)
    assert edited.save().read_bytes() == edited.to_bytes()
    assert f"ROCFFT_READ_EXPLICIT_SOL_MAP_FILE='{path}'" in edited.usage()
    assert "ROCFFT_USE_EMPTY_SOL_MAP=1" in edited.usage()
    path.write_bytes(AFTER.read_bytes())
    with pytest.raises(SaveConflict):
        edited.save()


def an_edit(document, draw):
    roots = document.table().select("arch", "problem").rows()
    nodes = document.table("nodes").select("arch", "token", "option").rows()
    theirs = st.lists(st.sampled_from(NEW.table().select("arch", "problem").rows()), max_size=3)
    edits = [document.prune, lambda: document.merge_roots(NEW, draw(theirs))]
    if roots:
        edits.append(lambda: document.remove_root(*draw(st.sampled_from(roots))))
        edits.append(lambda: document.remove_tree(*draw(st.sampled_from(nodes))))
    return draw(st.sampled_from(edits))()


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.data())
def test_no_series_of_edits_breaks_the_graph_or_the_laws(data):
    document = OLD
    for _ in range(4):
        document = an_edit(document, data.draw)
    saved = opened(document.to_bytes())
    assert json.loads(saved.to_bytes())["Version"] == 3
    assert codes(saved) <= {"unreachable-nodes"}
    assert changed(document, saved) == []
    # Whatever is left or was copied is one of the two plans that it could be.
    assert not set(wb.diff(OLD, saved).table().filter(change="changed")["problem"]) & set(changed(NEW, saved))
    there, back = (dict(wb.diff(*s).table().select("problem", "change").rows()) for s in ((OLD, saved), (saved, OLD)))
    assert back == {key: {"added": "removed", "removed": "added"}.get(c, c) for key, c in there.items()}
    merged = wb.merge(saved, NEW, policy="theirs").document
    assert wb.merge(merged, NEW).document.edits == merged.edits
    assert OLD.to_bytes() == BEFORE.read_bytes()
