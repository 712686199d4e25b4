import pytest

import workbench as wb
from tests.formats.rocfft.support import AFTER, ARCH, BEFORE, codes, entries_of, map_of, opened, step
from workbench.core.errors import LimitExceeded

LEAF = "SOL_LEAF_NODE"
DUMMY = step("CS_NONE", kind="SOL_DUMMY")
ROW, KERNEL, ROOT = ("64_sp_ip_complex", 1), ("kernel_len64_single_sbrr", 0), "8_8_sp_ip_complex"


def test_the_samples_are_sound():
    assert not wb.load(BEFORE).check()
    assert codes(wb.load(AFTER)) == {"unreachable-nodes"}


@pytest.mark.parametrize(
    ("token", "nodes", "code"),
    [
        (ROOT, [], "empty-entry"),
        (ROOT, [step("CS_2D_RC", ("gone", 0))], "dangling-pointer"),
        (ROOT, [step("CS_2D_RC", (ROOT, 0))], "cycle"),
        (ROOT, [step("CS_2D_RC")], "wrong-children"),
        (ROOT, [step("CS_2D_RC", KERNEL)], "wrong-children"),
        (ROOT, [step("CS_KERNEL_STOCKHAM", ROW, kind=LEAF)], "wrong-children"),
        (ROOT, [step("CS_2D_RC", ROW), DUMMY], "misplaced-dummy"),
        (ROOT, [step("CS_2D_RC", ("100_dp_ip_complex", 0))], "misplaced-dummy"),
        (ROOT, [step("CS_KERNEL_TRANSPOSE", ROW)], "wrong-scheme"),
        (ROOT, [step("CS_2D_RC", ROW), {"sol_node_type": "SOL_BUILTIN_KERNEL"}], "mixed-entry"),
        (ROOT, [step("CS_2D_RC", ("64_sp_ip_complex", 0))], "shared-root"),
        (ROOT, [step("CS_KERNEL_APPLY_CALLBACK", KERNEL, kind=LEAF)], "callback-leaf"),
        ("8_sp_ip_complex", [step("CS_KERNEL_STOCKHAM", KERNEL, kind=LEAF)], "leaf-mismatch"),
        ("8_8_dp_ip_complex", [step("CS_2D_RC", ROW)], "mixed-precision"),
        ("400_sp_op_real_bwd", [step("CS_REAL_TRANSFORM_EVEN", ("200_sp_ip_complex", 1))], "ebtype-mismatch"),
        ("sbcc_8_8_sp_ip_complex", [step("CS_2D_RC", ROW)], "token-mismatch"),
        ("mine", [step("CS_2D_RC", ROW)], "odd-token"),
    ],
)
def test_a_broken_graph_is_found_and_still_usable(token, nodes, code):
    document = map_of({**entries_of(), "100_dp_ip_complex": [DUMMY], token: nodes})
    assert code in codes(document)
    assert {f.row_id for f in document.check()} <= {None, *document.table()["id"]}
    assert all(document.table(name).height for name in document.table_names)
    assert wb.diff(BEFORE, document).table().filter(change="unchanged").height == 12


@pytest.mark.parametrize(
    ("token", "settings", "code"),
    [
        ("kernel_len512_half_sbrr", {"factors": [8, 8]}, "kernel-factors"),
        ("kernel_len512_half_sbrr", {"wgs": 100}, "kernel-threads"),
        ("kernel_len512_half_sbrr", {"tpt": [64, 1]}, "kernel-threads"),
        ("kernel_len16x32_single_2d_single", {"factors": [8, 4, 4, 4]}, "kernel-factors"),
        ("kernel_len16x32_single_2d_single", {"tpb": 2}, "kernel-threads"),
        ("kernel_len256_double_sbrc", {"half_lds": True}, "half-lds"),
        ("kernel_len512_half_sbrr", {"factors": [32, 16]}, "unusual-setting"),
        ("kernel_len512_half_sbrr", {"tpb": 32, "wgs": 2048}, "kernel-threads"),
        ("kernel_len512_half_sbrr", {"use_3steps": True}, "unusual-setting"),
        ("kernel_len512_half_sbrr", {"half_lds": True, "dir_reg": False}, "unusual-setting"),
    ],
)
def test_a_wrong_kernel_is_found(token, settings, code):
    entries = entries_of()
    entries[token][0]["kernel_key"]["kernelConfig"].update(settings)
    assert codes(map_of(entries)) == {code}


def test_half_lds_that_gives_wrong_results_is_an_error():
    entries = entries_of()
    entries["kernel_len256_double_sbrc"][0]["kernel_key"]["kernelConfig"]["half_lds"] = True
    assert [finding.code for finding in map_of(entries).errors] == ["half-lds"]


def test_a_cycle_is_never_saved_or_copied():
    document = map_of({ROOT: [step("CS_2D_RC", (ROOT, 1)), step("CS_2D_RC", (ROOT, 1))]})
    assert "cycle" in str(document.save_refusal())
    assert "cycle" in document.resolve(ROOT).reason
    assert "closes a cycle" in repr(document.plan(ARCH, ROOT))
    with pytest.raises(wb.WorkbenchError, match="cycle"):
        wb.merge(BEFORE, document)
    assert document.remove_root(ARCH, ROOT).prune().table("nodes").is_empty()


@pytest.mark.parametrize(("levels", "width"), [(80, 2), (1500, 1)], ids=["exponential", "deep"])
def test_a_graph_that_explodes_is_refused_quickly(levels, width):
    def tower(bottom):
        nodes = [step("CS_2D_RC", *[(ROOT, level + 1)] * width) for level in range(levels)]
        return map_of({**entries_of(), ROOT: [*nodes, step(bottom, ROW)]})

    document, other = tower("CS_2D_RC"), tower("CS_2D_RTRT")
    assert codes(document) == {"oversized-plan"}
    assert wb.diff(document, other).changes()["problem"].to_list() == [ROOT]
    assert wb.diff(wb.merge(document, other, policy="theirs").document, other).changes().is_empty()
    with pytest.raises(LimitExceeded):
        document.resolve(ROOT).plan.walk()


def test_gcn_arch_name_is_kept_through_an_edit():
    text = BEFORE.read_text().replace('"CI"}}', '"CI"},"gcn_arch_name":"gfx90a"}')
    edited = opened(text).set_kernel(ARCH, *KERNEL, tpb=2)
    assert [(f.code, f.severity) for f in edited.check()] == [("gcn-arch-name", "warning")]
    assert edited.to_bytes().count(b"gcn_arch_name") == text.count("gcn_arch_name")
    with pytest.raises(wb.WorkbenchError, match="gcn_arch_name"):
        edited.merge_roots(wb.load(AFTER), [(ARCH, "400_sp_op_real_bwd")])
