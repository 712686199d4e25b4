import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.formats.tensile.support import KERNELS, branches, pack, predicate, shard, solution, table
from tests.support.paths import SAMPLES
from workbench.formats.tensile.matching import SizeTable
from workbench.problems.gemm import format_size, make_gemm, parse_keywords, parse_size


@pytest.fixture(scope="module")
def library():
    return wb.load(SAMPLES / "tensile/library")


@pytest.fixture
def lone(tmp_path):
    """A library of these nodes. Solution 9 accepts only an even K."""
    solutions = [*(solution(n) for n in range(1, 9)), solution(9, KERNELS[4], predicate("BoundSizeMultiple", 2))]
    return lambda *nodes: wb.load(pack(tmp_path / "lone.dat", shard(solutions, *nodes)))


def ask(library, *size, **options):
    return library.select(**dict(zip(("m", "n", "batch", "k"), size, strict=True)), trans_a="T", **options)


def test_an_exact_hit_comes_before_the_grid(library):
    found = ask(library, 1024, 512, 1, 1024, top=4)
    assert (found.index, found.outcome, found.table) == (105, "exact", "Equality")
    assert [step.split()[0] for step in found.steps] == ["The", "Shard", "Equality"]
    assert [(item.solution.index, item.row_key[:2]) for item in found.candidates] == [
        (105, (1024, 512)),
        (104, (1024, 512)),
        (107, (1024, 2048)),
        (108, (1024, 4096)),
    ]


@pytest.mark.parametrize(
    ("size", "point"),
    [
        ((65, 129, 1, 2559), (128, 256, 1, 1024)),
        ((65, 129, 1, 2560), (128, 256, 1, 4096)),
        ((99_999, 1, 1, 1), (8192, 64, 1, 1024)),
        ((128, 64, 4, 1024), (512, 64, 1, 1024)),
        ((64, 64, 4, 1024), (64, 256, 1, 1024)),
    ],
)
def test_a_grid_rounds_up_in_m_and_n_and_folds_the_batch(library, size, point):
    assert ask(library, *size).row_key == point


def test_a_solution_that_needs_too_much_workspace_is_passed_over(library):
    assert ask(library, 64, 64, 1, 4096).index == 109
    found = ask(library, 64, 64, 1, 4096, workspace_bytes=0)
    assert found.index == 100
    assert "Solution 109 is passed over: WorkspaceCheck (it needs 128 KiB of 0 B) fails." in found.steps


@pytest.mark.parametrize(
    ("options", "shard_part"),
    [
        ("TN Half", "HH_Bias"),
        ("TN fp16 bias activation=gelu", "HH_Bias"),
        ("TN bf16 out=f32", "BS"),
        ("NT Float", "SS"),
        ("NN Half bias", None),
        ("TN Half grouped", None),
        ("TN BFloat16", None),
        ("TN Half arch=gfx942", None),
    ],
)
def test_types_and_features_choose_the_shard(library, options, shard_part):
    found = library.resolve(f"512x512x512 {options}")
    assert found.found == bool(shard_part)
    assert f"_{shard_part}_C" in found.shard if shard_part else "No branch" in found.reason


@pytest.mark.parametrize(
    ("rule", "rows", "index"),
    [
        ("Equality", [([8, 8, 1, 7], 1, 1.0), ([8, 8, 1, 7], 2, 3.0)], 2),
        ("Equality", [([8, 8, 1, 7], 9)], None),
        ("Range", [([9, -1, 1, 9, 1, 1, 1, 9], 1), ([2, -1, -1, 8, 1, 1, 7, 7], 2), ([3, 8, 1, 9, 1, 1, 1, 9], 3)], 2),
        ("Euclidean", [([8, 8, 1, 7], 9), ([11, 11, 1, 7], 1), ([13, 8, 1, 7], 2)], 1),
        ("Manhattan", [([11, 11, 1, 7], 1), ([13, 8, 1, 7], 2)], 2),
        ("Manhattan", [([7, 8, 1, 7], 1, 1.0), ([9, 8, 1, 7], 2, 5.0)], 2),
        ("Ratio", [([3, 8, 1, 7], 1), ([16, 8, 1, 7], 2)], 2),
        ("GridBased", [([8, 8, 1, 7], 9), ([8, 16, 1, 7], 2), ([4, 4, 1, 7], 3)], 2),
        ("GridBased", [([8, 8, 1, 7], 9), ([4, 4, 1, 7], 3), ([2, 2, 1, 7], 4)], 3),
        ("GridBased", [], None),
    ],
)
def test_each_rule(lone, rule, rows, index):
    assert ask(lone(table(rule, rows)), 8, 8, 1, 7).index == index


def test_a_table_without_batch_and_with_nodes_for_indices(lone):
    node = table("GridBased", [([8, 8, 8],), ([8, 64, 8],)], ("m", "n", "k"))
    for index, row in enumerate(node["table"], 1):
        row["value"] = predicate("Single", index=index)
    assert ask(lone(node), 8, 8, 4, 8).index == 1


@pytest.mark.parametrize(
    ("node", "word"),
    [
        ({"type": "Prediction", "table": [1, 2]}, "model of the GPU"),
        ({"type": "Novel"}, "Novel"),
        (table("JSD", [([8, 8, 1, 8], 1)]), "JSD"),
        (branches((predicate("Novelty", 3), predicate("Single", index=1))), "Novelty 3"),
        (branches((predicate("SizeMultiple", 0), predicate("Single", index=1))), "malformed"),
    ],
)
def test_it_says_when_the_files_cannot_tell(lone, node, word):
    found = ask(lone(node, predicate("Single", index=2)), 8, 8, 1, 8)
    assert found.index is None
    assert "cannot tell" in found.reason
    assert word in found.reason


def test_pools_and_other_gpus_rows_are_passed_over(lone):
    special = branches((predicate("CUCount", 104), predicate("Single", index=2)))
    never = predicate("Or", [predicate("Not", predicate("TruePred")), predicate("ExperimentalDTree")])
    pool = {"type": "FreeSize", "table": [{"index": 1}]}
    library = lone(pool, branches((never, predicate("Single", index=4))), special, predicate("Single", index=3))
    assert [ask(library, 8, 8, 1, 8, cu_count=cus).index for cus in (None, 104, 110)] == [3, 2, 3]
    assert "cu_count=104" in ask(library, 8, 8, 1, 8).notes[0]


def test_accepts_names_the_predicate_that_fails(library):
    assert library.accepts(109, m=64, n=64, k=256, trans_a="T")
    assert library.accepts(109, m=64, n=64, k=255, trans_a="T").predicate == "GlobalSplitUCheckMinK"
    assert library.resolve("64x64x64 TN Float index=100").predicate == "TypesEqual"


@pytest.mark.parametrize("extra", ["", "index=105", "index=120", "gradient"])
def test_every_answer_repeats_its_problem(library, extra):
    reason = library.resolve(f"64x32x16 tn fp16 {extra}").reason
    assert reason.endswith(f"Understood as m=64 n=32 batch=1 k=16 TN Half{' gradient' * (extra == 'gradient')}.")


def test_an_index_alone_is_described(library):
    assert library.resolve("105").name == library.solution(105).name


def test_a_candidate_names_its_row_of_sizes(library):
    for item in ask(library, 1024, 512, 1, 1024, top=3).candidates:
        assert library.table("sizes").filter(id=item.row_id).select("m", "n", "batch", "k").row(0) == item.row_key


@pytest.mark.parametrize("size", [(8, 16, 2, 32), (1, 4, 9, -1, 1, 1, -1, 64), (-1, -1, 1, 1, 1, 1, 1, 1)])
def test_a_size_as_text_is_read_back(size):
    assert parse_size(format_size(size), ranges=len(size) == 8) == size


def test_coverage_of_a_list(library, tmp_path):
    (tmp_path / "layers.csv").write_text("layer;M;N;K;transA\nqkv;1024;512;1024;T\n")
    assert (
        library.coverage(tmp_path / "layers.csv").summary().sentence == "Of 1 GEMM, 1 hit an exact entry and 0 nothing."
    )
    listed = library.coverage(["1024x512x1024 TN", {"m": 9, "n": 9, "k": 9}, "9x9x9 TT"])
    assert listed.table().select("outcome", "index").rows() == [("exact", 105), ("grid", 110), ("unanswered", None)]
    frame = pl.DataFrame({"M": [1024], "N": [512], "K": [1024], "layer": ["qkv"]})
    assert library.coverage(frame, trans_a="T").table()["index"].to_list() == [105]
    for gemms in (frame, tmp_path / "layers.csv"):
        assert "not read: layer." in library.coverage(gemms).summary().notes[0]
    with pytest.raises(wb.WorkbenchError, match="line 2"):
        library.coverage("8x8x8\n8x8")


@pytest.mark.parametrize(
    "text",
    [
        "m=8 n=16 batch=2 k=32 TN BFloat16 bias",
        "8x16x2x32 tn bf16 bias",
        "[8, 16, 2, 32] transA=T, dtype = torch.bfloat16 bias=1",
        "hipblaslt-bench -m 8 -n 16 -k 32 --batch_count 2 --alpha -1 --transA T --a_type bf16_r --bias_vector",
    ],
)
def test_ways_to_write_a_gemm(text):
    assert str(make_gemm(parse_keywords(text))) == "m=8 n=16 batch=2 k=32 TN BFloat16 bias"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("m=8 n=8", "no k"),
        ("0x8x8", "m is .0.: it should be over 0"),
        ("8x8x8 dtype=Quad", "Half"),
        ("8x8x8 fast", "'fast'"),
        ("8x8x8 q=1", "'q'"),
        ("8x8x8 m=16", "m is given as both 8 and 16"),
        ("8x8x8 Half bf16", "dtype is given as both"),
        ("8x8x8 TN transA=N", "trans_a is given as both"),
        ("m=x n=8 k=8", "it should be a whole number"),
        ("8x8x8 scale_ab=3", "Scalar"),
    ],
)
def test_a_bad_question_is_explained(library, text, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        library.resolve(text)


SIZES = st.tuples(st.integers(1, 6), st.integers(1, 6), st.just(1), st.integers(1, 6))


@settings(derandomize=True, deadline=None)
@given(st.lists(SIZES, min_size=1, max_size=20), SIZES)
def test_searching_a_grid_equals_a_plain_scan(keys, size):
    rows = list(enumerate(keys))
    for axis in (0, 1):
        values = [key[axis] for _, key in rows]
        chosen = min((value for value in values if value >= size[axis]), default=max(values))
        rows = [(position, key) for position, key in rows if key[axis] == chosen]
    expected, _ = min(rows, key=lambda row: (abs(row[1][3] - size[3]), -row[1][3], -row[0]))
    grid = SizeTable("GridBased", ("m", "n", "batch", "k"), keys, [0.0] * len(keys))
    assert next(grid.search(size, lambda _: True)).position == expected
