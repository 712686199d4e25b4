"""The parameters in AITER's kernel names. The numbers here differ from each other, so that a swap would show."""

import polars as pl
import pytest

import workbench as wb
from tests.formats.aiter.support import MOE, table
from tests.support.paths import corpus
from workbench.formats.aiter.kernel_names import parse_kernel_name

TILE = {"tile_m": 32, "tile_n": 64, "tile_k": 128}
CK_END = "8x32x1_4x64x1_1x32x1x8_8_1x1_interwave_v3"
CK = {"block_size": 256, "scheduler": "interwave", "pipeline_version": 3, "b_transfer": "4x64x1", **TILE}
MOE_STAGE = "moe_ck2stages_gemm1_256x32x64x128_1x4_MulABScale_v3_Nswizzle0_Quant4_MulRoutedWeight0_silu_F8_F8_B16"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (f"a8w8_rowwise_256x32x64x128_16x8_1x2_{CK_END}", CK | {"wave_tile_n": 8, "wave_map_n": 2}),
        (f"a8w8_blockscale_1x128x128_256x32x64x128_4x8_16x16_1x2_{CK_END}", CK | {"scale_block": "1x128x128"}),
        (f"a4w4_blockscale_256x32x64x128_4x8_16x16_{CK_END}", CK | {"a_k1": 4, "b_k1": 8}),
        (MOE_STAGE, TILE | {"waves_m": 1, "waves_n": 4, "pipeline_version": 3}),
        ("a8w8_blockscale_cktile_32x64x128_1x4x2_16x16x8_intrawave_0x1x0_3", TILE | {"waves_k": 2, "blocks_per_cu": 3}),
        ("a8w8_bpreshuffle_cktile_0x0x8x4x1x0x0x0x0x3_32x64x128_1x4x1_16x16x8_default", TILE | {"blocks_per_cu": 3}),
        ("_ZN5aiter41f4gemm_bf16_per1x32Fp4_BpreShuffle_32x64E", {"tile_m": 32, "tile_n": 64}),
        ("_ZN5aiter43f4gemm_bf16_mxfp4_ABpreShuffle_32x64_4x1_psE", {"tile_m": 32, "tile_n": 64}),
        ("_ZN5aiter46fmoe_bf16_blockscaleFp8_g1u1_vs_silu_2tg_32x64E", {"tile_n": 64, "blocks_per_cu": 2}),
        ("flydsl_bpreshuflle_32x64x128_F8_F8_B16_1x3x4x2_default", TILE | {"waves_per_eu": 3, "stages": 2}),
        (
            "flydsl_moe1_afp8_wfp4_bf16_t32x64x128_w3_xcd4_kb2",
            TILE | {"waves_per_eu": 3, "xcd_swizzle": 4, "k_batch": 2},
        ),
        ("flydsl_moe2_afp8_wfp4_bf16_t32x64x128_reduce_persist", TILE | {"epilogue": "reduce", "persistent": True}),
    ],
)
def test_a_name_gives_its_parameters(name, expected):
    assert parse_kernel_name(name).items() >= expected.items()


@pytest.mark.parametrize("name", ["native", "sol2", "mine_32x64x128", "deepgemm_256x32x64x128_16x16x32_1x4"])
def test_a_name_of_no_known_form_gives_none(name):
    assert table({"kernelName": name}).table().select("tile_m", "tile_n").rows() == [(None, None)]


def test_each_stage_has_its_own_columns():
    second = MOE_STAGE.replace("gemm1_256x32", "gemm2_256x16")
    tuned = table({"kernelName1": MOE_STAGE, "kernelName2": second}, header=MOE)
    assert tuned.table().select("tile_m", "stage2_tile_m").rows() == [(32, 16)]
    assert {"tile_m", "stage2_tile_m", "block_m"} <= set(tuned.kernel_columns)


def test_real_names_have_a_tile_and_differ_in_some_parameter():
    kernels = wb.load(corpus("aiter", "configs")).list_kernel_names()["kernel"].drop_nulls().unique()
    named = kernels.filter(kernels.str.contains(r"\d+x\d+"))
    parsed = pl.DataFrame([dict(parse_kernel_name(name)) for name in named], infer_schema_length=None)
    assert parsed.height > 100
    assert parsed.select(pl.col("tile_m", "tile_n").is_between(8, 1024).all(ignore_nulls=False)).row(0) == (True, True)
    assert parsed.is_unique().all()
