"""AITER's log lines, old and new, and the list that is written for its tuner."""

import pytest

import workbench as wb
from tests.formats.aiter.support import BF16, BLOCKSCALE, GEMM, MOE, MOE_KEY, table, text_of, write
from workbench.core.gpus import Gpu
from workbench.formats.aiter.log_syntax import ShapeSyntax

MNK, SIZES = "M:16, N:2048, K:3072", "M=16 N=2048 K=3072"
MISS, PADDED = "not found tuned config in {}, will use default config!", "found padded_M: 16, N:2048, K:3072"
A4W4, MXSCALE = "a4w4_blockscale_tuned_gemm", "batched_gemm_a8w8_blockscale_mxscale_tuned"
TYPES = "dtype='torch.bfloat16' otype='torch.float32' bias=True, scaleAB=False"
TYPED = f"{SIZES} dtype=bfloat16 outdtype=float32 bias=True"
KEY = (
    "16, 4096, 512, 64, 4, <ActivationType.Silu: 0>, 'torch.bfloat16', 'torch.int8', 'torch.int8', 'QuantType.No', True"
)
LAYER = "token=16 model_dim=4096 inter_dim=512 expert=64 topk=4"
EXPERTS = f"{LAYER} act_type=Silu dtype=bfloat16 q_dtype_a=int8 q_dtype_w=int8 q_type=No use_g1u1=1"
ANY, GFX942 = Gpu(), Gpu("gfx942", 304)
# The line, and its problem, family, GPU and whether it is a miss.
LINES = [
    (f"shape is {MNK}, {MISS.format('CKGEMM or asmGEMM')}", SIZES, A4W4, ANY, True),
    (f"shape is {MNK}, {MISS.format(f'/{BLOCKSCALE}_runs/{A4W4}.csv')}", SIZES, A4W4, ANY, True),
    (f"shape {MNK} is not tuned, using default config! please check {BLOCKSCALE}.csv", SIZES, BLOCKSCALE, ANY, True),
    (f"shape is {MNK}, {PADDED} is tuned on cu_num = 80 in CKGEMM or asmGEMM, x!", SIZES, A4W4, Gpu(None, 80), False),
    (f"shape is {MNK} {TYPES}, bpreshuffle=False , {MISS.format('my.csv')}", TYPED, "bf16_tuned_gemm", ANY, True),
    (f"using torch solution:0 for m=16 n=2048 k=3072 {TYPES}", TYPED, "bf16_tuned_gemm", ANY, False),
    (
        f"shape is B:2, {MNK} dtype is bf16, {MISS.format('CKGEMM')}",
        f"B=2 {SIZES}",
        "bf16_tuned_batched_gemm",
        ANY,
        True,
    ),
    (f"shape is B:2, {MNK}, not found tuned/padded config in my.csv, x!", f"B=2 {SIZES}", MXSCALE, ANY, True),
    (f"shape is B:2, {MNK}, exact miss on gfx = gfx950; using x!", f"B=2 {SIZES}", MXSCALE, Gpu("gfx950"), False),
    (f"[fused_moe] using default for ({KEY}) ", EXPERTS, "tuned_fmoe", ANY, True),
    (
        f"[fused_moe] using 2stage default for (80, {KEY}, False, False, 0, 0) ",
        *(f"cu_num=80 {EXPERTS}", "tuned_fmoe", Gpu(None, 80), True),
    ),
    (
        f"[fused_moe] using 1stage xbf16 (kernelName1='a', kernelName2='') for ('gfx942', 304, {KEY}, False) ",
        *(f"gfx=gfx942 cu_num=304 {EXPERTS}", "tuned_fmoe", GFX942, False),
    ),
]


def answers(document, *lines):
    return document.coverage(wb.workload(list(lines))).table()


def to_tune(document, problems):
    return document.coverage(problems).build_tuner_files("", rounded=False)


@pytest.mark.parametrize(("line", "problem", "family", "gpu", "is_miss"), LINES)
def test_a_line_gives_its_shape_family_and_gpu(line, problem, family, gpu, is_miss):
    work = wb.workload([f"(Worker pid=7) [aiter] {line}"])
    (asked,) = work.queries
    assert (asked.problem, asked.subject.family, work.gpu, asked.logged_miss) == (problem, family, gpu, is_miss)
    assert (asked.calls, asked.unclear) == (1, "")


@pytest.mark.parametrize(
    "repeat",
    [
        f"[fused_moe] no tuned FlyDSL config for ('gfx942', 304, {KEY}, False), using heuristic fallback (kn1='a')",
        f"using torch solution:0 for M=16 N=2048 K=3072 {TYPES}, bpreshuffle=False",
        "[gfx1250] gemm_a8w8_blockscale_bpreshuffle untuned M=16, N=2048, K=3072; falling back to flydsl kernel 'a'.",
    ],
)
def test_a_repeat_is_listed_and_adds_no_call(repeat):
    assert wb.workload([repeat]).table()["calls"].to_list() == [0]


@pytest.mark.parametrize(
    ("document", "line", "cause"),
    [
        (table({}), f"shape is {MNK}, group:4, {MISS.format(f'{BLOCKSCALE}.csv')}", "group=4"),
        (table({}, header=BF16), f"shape is {MNK}, {MISS.format('bf16_tuned_gemm.csv')}", "without its types"),
        (table({}, header=MOE), f"[fused_moe] using 2stage default for (256, {KEY}, False, 7) ", "14 values"),
    ],
)
def test_what_is_not_known_is_counted_as_unclear(document, line, cause):
    ((outcome, calls, reason),) = answers(document, line, line).select("outcome", "calls", "reason").rows()
    assert (outcome, calls) == ("unclear", 2) and cause in reason


@pytest.mark.parametrize("line", ["shape is M:16, N:20", f"[fused_moe] using 2stage default for (256, {KEY}"])
def test_a_cut_line_is_unreadable(line):
    work = wb.workload([line, line])
    assert not work.queries and work.unreadable[0].lines == 2


def test_no_table_answers_for_another_family(tmp_path):
    files = {f"{BLOCKSCALE}.csv": text_of({}), f"{A4W4}.csv": text_of({"N": 512})}
    folder = wb.load(write(tmp_path, files))
    assert answers(folder, f"shape is {MNK}, {MISS.format('CKGEMM or asmGEMM')}")["outcome"].item() == "miss"
    assert answers(folder, f"shape is {MNK}, {MISS.format('CKGEMM')}")["outcome"].item() == "exact"
    assert answers(folder, f"shape is {MNK}, {MISS.format('/tmp/my.csv')}")["outcome"].item() == "unclear"


def test_a_miss_in_a_list_says_what_is_nearest():
    document = table(*({"N": n} for n in (64, 128, 256, 512, 1088)))
    coverage = document.coverage(["16x1152x3072", "900x64x3072", "16x64x3072"])
    assert "nearest" in coverage.brief_columns()
    assert coverage.table()["nearest"].to_list() == [
        "It is tuned with N=1088 or N=512 or N=256 or N=128, among others.",
        "The nearest that is tuned: M=16.",
        None,
    ]


def test_the_tuner_gets_every_key_column_and_a_size_that_is_looked_up():
    asked = [f"token={n} model_dim=4096 inter_dim=512 act_type=gelu q_type=per_token" for n in (90, 100)]
    stored = {"q_type": "QuantType.per_Token", "q_dtype_a": "torch.int8", "q_dtype_w": "torch.int8"}
    row = "128,4096,512,64,4,ActivationType.Gelu,torch.bfloat16,torch.int8,torch.int8,QuantType.per_Token,1,0"
    assert to_tune(table(stored, header=MOE), asked).texts == {"untuned_fmoe.csv": f"{MOE_KEY}\n{row}\n"}
    (text,) = to_tune(table({}, header=BF16), ["M=7 N=64 K=64 outdtype=fp32 dtype=half"]).texts.values()
    assert text.splitlines()[1] == "7,64,64,False,torch.float16,torch.float32,False,False"


@pytest.mark.parametrize(("asked", "cause"), [("7x64x64", "needs its q_dtype_w"), ("7x64x64 w=fp8", "knows no")])
def test_a_row_that_the_tuner_could_not_read_is_not_written(asked, cause):
    header = GEMM.replace(",K,", ",K,q_dtype_w,")
    files = to_tune(table({}, {"q_dtype_w": "torch.int8"}, header=header, name="a8w8_tuned_gemm"), [asked])
    assert not files.texts and cause in files.summary


@pytest.mark.parametrize(
    ("asked", "padded"),
    [("132x64x64", "144,64,64"), ("1025x64x64 family=a4w4_blockscale", "1088,64,64"), ("2x9x64x64", "2,9,64,64")],
)
def test_a_padded_shape_is_the_next_that_aiter_tries(asked, padded):
    notation = ShapeSyntax()
    assert notation.write_line(notation.pad(*notation.read_typed(asked))) == padded
