"""A change to one table of a family."""

import pytest

import workbench as wb

MAIN, MODEL = "configs/a8w8_blockscale_tuned_gemm.csv", "configs/model_configs/{}_a8w8_blockscale_tuned_gemm.csv".format


def table(*sizes, kernel="k"):
    rows = (f"gfx950,256,{m},64,64,ck,1,0,{m}.5,{kernel}\n" for m in sizes)
    return "gfx,cu_num,M,N,K,libtype,kernelId,splitK,us,kernelName\n" + "".join(rows)


@pytest.fixture
def family(repo):
    untuned = {"configs/a8w8_blockscale_untuned_gemm.csv": "M,N,K\n1,2,3\n"}
    repo.commit({MAIN: table(16, 32), MODEL("old"): table(64, 128), **untuned})
    return repo


def test_a_new_models_table_that_collides_fails_the_gate(family):
    family.commit({MODEL("new"): table(32, 256, kernel="other")})
    for change in (wb.review("HEAD"), wb.diff("HEAD~:configs", "configs")):
        assert change.table("new_findings").filter(severity="error")["code"].to_list() == ["colliding-key"]
        assert "new_a8w8" in change.gate()[0]


def test_an_old_collision_is_not_blamed_on_a_later_change_and_removing_it_loses_nothing(family):
    family.commit({MODEL("new"): table(32, 256, kernel="other")})
    family.commit({MODEL("new"): table(32, 256, 512, kernel="other")})
    assert wb.review("HEAD").gate() == []
    family.commit({MODEL("new"): table(256, 512, kernel="other")})
    review = wb.review("HEAD")
    assert (review.table("rows").select("file", "change").rows(), review.gate()) == ([(MAIN, "moved")], [])


def test_a_row_does_not_move_to_another_family(family):
    family.commit({MAIN: table(16), "configs/a4w4_blockscale_tuned_gemm.csv": table(32)})
    assert wb.review("HEAD").gate() == [f"{MAIN}: 1 problem lost."]
