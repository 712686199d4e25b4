import json
import shutil

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.formats.rocfft.support import AFTER, ARCH, BEFORE

pytestmark = pytest.mark.browser
ROOT = "64_100_96_sp_op_complex"


def test_see_a_changed_tree_then_edit_a_shared_kernel_for_one_root_and_save(lab):
    path = shutil.copy(AFTER, lab.folder)
    lab.show(BEFORE, path)
    lab.rows("Changes").filter(has_text="64×100×96").click()
    marked = ["tpb 16", "wgs 128", "half_lds off", "tpb 32", "wgs 256", "half_lds"]
    expect(lab.app.locator(".wb-fft-pair mark")).to_have_text(marked)

    lab.tab("Plans")
    lab.sees("Shared with 2 roots")
    lab.field("factors").fill("4 4")
    lab.click("Apply to this root only")
    lab.sees("multiply to 16, not to the length 64")
    lab.field("factors").fill("8 8")
    lab.click("Apply to this root only")
    expect(lab.app.locator(".wb-fft-chosen")).to_contain_text("factors 8·8")
    lab.save()
    lab.sees("ROCFFT_USE_EMPTY_SOL_MAP=1")

    changes = wb.diff(AFTER, path).changes().select("problem", "what_changed").rows()
    assert changes == [(ROOT, "Row FFT 64: factors 4·4·4 → 8·8")]


def test_copy_a_lost_root_back_look_it_up_and_undo(lab):
    lab.show(BEFORE, AFTER)
    lab.choose("More", "Copy roots")
    lab.rows("Their roots").filter(has_text="absent").click()
    lab.click("Copy 1 root")
    lab.tab("Look up")
    lab.field("Problem").fill("343 double")
    lab.click("Look up")
    lab.sees("The minimal token matches for gfx90a: 343_dp_ip_complex")
    lab.click("Undo")
    lab.sees("No key resolves")


def test_repair_a_reformatted_map_and_remove_a_root_whose_token_is_markup(lab):
    token = "<img/src=x/onerror=alert(1)>"
    path = lab.folder / "map.json"
    path.write_text(json.dumps(json.loads(BEFORE.read_text().replace("343_dp_ip_complex", token))))
    lab.show(path)
    lab.click("Repair")
    lab.sees("1 unsaved")
    lab.rows("Roots").filter(has_text=token).click()
    expect(lab.app.locator(".wb-card").get_by_text(token)).to_be_visible()
    lab.click("Remove root")
    lab.click("Prune 1 unreachable node")
    lab.sees("3 unsaved")
    lab.save()
    saved, expected = wb.load(path), wb.load(BEFORE).remove_root(ARCH, "343_dp_ip_complex").prune()
    assert not saved.check()
    assert saved.to_bytes(canonical=True) == expected.to_bytes()
