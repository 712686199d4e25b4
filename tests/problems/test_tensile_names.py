import pytest

from workbench.problems.tensile_names import parse_tensile_name

STEM = "Cijk_Alik_Bljk_HHS_BH_Bias_MT128x64x32"
TILE = {"tile_m": 128, "tile_n": 64, "depth_u": 32}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (STEM, TILE),
        (f"{STEM}_MI16x16x4x1_SN_GSU2_GSUAMB_PGR1", TILE | {"instruction": "16x16x4", "split": 2, "PGR": 1}),
        (f"{STEM}_MI16x16x1_SUM0_SUS256_WGMXCC8", TILE),
        (f"{STEM}_MIWT4_2_WG32_8_1_WGMn8", TILE | {"MIWT": "4x2", "WG": "32x8x1", "WGM": -8}),
        ("Cijk_Alik_Bljk_HHS_BH", {}),
        ("mine_MT128x64x32", {}),
    ],
)
def test_a_name_gives_only_what_it_states(name, expected):
    assert parse_tensile_name(name) == expected
