import pytest

import workbench as wb
from tests.support.configs import codes, parsed
from tests.support.paths import SAMPLES, corpus

MAP = wb.load(SAMPLES / "rocfft/gfx90a_before.dat")


def test_removing_any_step_of_a_plan_in_use_is_an_error():
    steps = MAP.table("nodes").filter("used", ~MAP.table("nodes")["token"].is_in(MAP.table()["problem"].implode()))
    assert steps.height > 20
    for address in steps.select("arch", "token", "option").rows():
        assert wb.diff(MAP, MAP.remove_node(*address)).gate(), address


def test_a_plan_without_a_dimension_is_refused_everywhere():
    real = wb.load(corpus("rocfft", "gfx90a_v3_2024-04-24.dat"))
    address = ("gfx90a", "sbcc_160_sp_ip_complex", 0)
    broken = real.remove_node(*address)
    assert "incomplete-plan" in codes(broken)
    assert not any(broken.resolve(root).found for root in real.roots_using(*address))
    assert wb.diff(real, broken).gate()
    with pytest.raises(wb.WorkbenchError, match="cannot run"):
        broken.save("never written")


def test_no_real_plan_is_incomplete():
    paths = sorted(corpus("rocfft").glob("*.dat"))
    assert len(paths) > 10
    assert not [path.name for path in paths if "incomplete-plan" in codes(wb.load(path))]


def test_a_root_of_another_gpu_is_copied_with_a_warning():
    other = parsed(MAP.to_bytes().replace(b"gfx90a", b"gfx942"))
    assert "never serve gfx90a" in MAP.merge_roots(other, [("gfx942", "64_sp_ip_complex")]).edits[-1].description
