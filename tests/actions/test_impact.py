import json
import random
import shutil

import pytest

import workbench as wb
from tests.support.configs import config, entry
from tests.support.logs import aiter, aiter_hit, driver, fft, hipblaslt, profile, rocblas, text, untuned
from tests.support.paths import SAMPLES, corpus
from tests.support.repository import Repo
from tests.support.samples import PAIRS as PAIRS_BY_KIND
from workbench.cli import main

TRAINING, SERVING = SAMPLES / "workloads/training.log", SAMPLES / "workloads/serving.log"
_KINDS = {
    "aiter": "aiter-tuned",
    "miopen": "miopen-find-db",
    "library": "tensile-library",
    "logic": "tensile-logic",
    "tunableop": "gemm-overrides",
    "rocfft": "rocfft",
}
PAIRS = {name: PAIRS_BY_KIND[kind] for name, kind in _KINDS.items()}
X, W = "x=16x64x56x56/200704x3136x56x1", "w=128x64x3x3/576x9x3x1"
NHWC = "--in_layout NHWC --fil_layout NHWC --out_layout NHWC"
HEADER = "gfx,cu_num,M,N,K,kernelId,splitK,us,kernelName\n"


def sides(name):
    return [wb.load(SAMPLES / file) for file in PAIRS[name]]


def outcomes(document, *lines):
    return document.coverage(wb.workload(text(*lines))).table().sort("id")["outcome"].to_list()


def table(path, *rows, gpu="gfx950,256"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(HEADER + "".join(f"{gpu},{m},2048,3072,1,0,{us},{kernel}\n" for m, kernel, us in rows))
    return path


@pytest.mark.parametrize(
    ("name", "lines", "expected"),
    [
        ("aiter", [aiter(64), aiter(90), aiter(64, n=8)], ["exact", "padded", "miss"]),
        ("aiter", [hipblaslt(2048, 64, 3072, dtype="f8_r"), hipblaslt(2048, 64, 3072)], ["exact"]),
        ("miopen", [driver(), driver(n=17)], ["exact", "miss"]),
        (
            "library",
            [hipblaslt(1024, 512, 1024), rocblas(9, 9, 9), hipblaslt(9, 9, 9, "TT")],
            ["exact", "grid", "unanswered"],
        ),
        ("logic", [untuned(9, 9, 9), hipblaslt(9, 9, 9, "NN")], ["grid", "miss"]),
        (
            "tunableop",
            [untuned(1024, 64, 4096), profile(1024, 64, 4096, 1), untuned(9, 9, 9)],
            ["exact", "exact", "miss"],
        ),
        (
            "tunableop",
            [hipblaslt(1024, 64, 4096, extra="--bias_vector"), hipblaslt(1024, 64, 4096, "NN")],
            ["miss"] * 2,
        ),
        ("rocfft", [fft(64), fft(4000)], ["wildcard", "miss"]),
    ],
)
def test_coverage_of_each_format(name, lines, expected):
    document = sides(name)[0]
    assert outcomes(document, *lines) == expected
    for line, outcome in zip(lines, expected, strict=True) if "f8_r" not in lines[0] else ():
        assert document.resolve(f"\x1b[0m[rank1]: {line}").found == (outcome not in ("miss", "unanswered"))


def test_a_logged_convolution_in_a_config():
    tuned = config(
        entry(f"conv_fprop {X} {W}"),
        entry("conv_dgrad dy=*x128x28x28/100352x1x3584x128 w=128x64x3x3/576x1x192x64"),
        entry(f"conv_wgrad {X} dy=16x128x28x28/100352x784x28x1"),
    )
    lines = [driver(), driver(direction=2, extra=NHWC), driver(direction=4), driver(extra=NHWC)]
    assert outcomes(tuned, *lines) == ["exact", "wildcard", "exact", "miss"]
    assert tuned.resolve(driver(direction=4)).rule_index == 2


def test_the_costliest_come_first_and_other_libraries_are_counted():
    coverage = sides("miopen")[0].coverage(TRAINING)
    totals = coverage.table()["total_ms"].drop_nulls()
    assert totals.is_sorted(descending=True) and coverage.total_ms == pytest.approx(totals.sum())
    assert coverage.set_aside == 8 and set(coverage.table("set_aside")["library"]) == {"hipBLASLt", "rocFFT"}
    halves = sides("miopen")[0].coverage(text(f"3 {driver()}", driver(n=17))).summary().sentence
    assert halves == "Of 2 convolutions, 1 hit an exact entry and 1 nothing. Of 4 calls: 75.0% exact, 25.0% missed."


def test_many_gemms_get_what_each_gets_alone():
    draw = random.Random(0)
    for folder in ("hipblaslt-gfx1151", "rocblas-partial"):
        library = wb.load(corpus(f"tensile/built/{folder}"))
        sizes = ("x".join(str(draw.choice([1, 7, 64, 100, 1024, 4097, 20000])) for _ in range(4)) for _ in range(400))
        gemms = [
            f"{size} {draw.choice(['NN', 'TT', 'TN'])} {draw.choice(['f16', 'bf16 bias', 'f32', 'i8 out=i32'])}"
            for size in sizes
        ]
        alone = [(one.index, one.reason, one.shard) for one in map(library.resolve, gemms)]
        assert library.coverage(gemms).table().select("index", "reason", "shard").rows() == alone


def test_every_tuned_shape_of_a_real_folder_is_found():
    folder = wb.load(corpus("aiter/configs"))
    for file in sorted((corpus("aiter/configs")).glob("*untuned*.csv")):
        coverage = folder.coverage(file, arch="MI355X")
        assert coverage.table().height and not coverage.workload.unreadable and not coverage.set_aside, file
        assert "unclear" not in coverage.table()["outcome"]


def test_a_new_grid_point_reroutes_a_size_that_has_no_row():
    work = wb.workload(text(f"3 {hipblaslt(4000, 2000, 1000)}", hipblaslt(64, 64, 1024), driver()))
    for name in ("logic", "library"):
        impact = wb.diff(*sides(name), workload=work)
        assert impact.table().select("calls", "change").rows() == [(3, "changed"), (1, "unchanged")]
        assert impact.summary().sentence == "75.0% of calls change kernel (1 problem)." and impact.gate() == []


def test_a_new_wildcard_takes_a_problem_over():
    exact = entry(f"conv_fprop {X} {W}", "A")
    impact = wb.diff(
        config(exact), config(entry("conv_fprop x=*x64x56x56 w=128x64x3x3", "B"), exact), workload=driver()
    )
    assert impact.table().select("change", "after_outcome").row(0) == ("changed", "wildcard")


def test_the_gate_judges_the_workload():
    before, after = sides("aiter")
    assert wb.diff(before, after).gate()
    assert wb.diff(before, after, workload=aiter(64)).gate() == []
    assert "got worse" in wb.diff(before, after, workload=aiter(500, 7168, 2048)).gate()[0]
    assert (
        "lost"
        in wb.diff(before, before.remove_entry(before.table().filter(N=2048)["id"]), workload=aiter(64)).gate()[0]
    )
    assert "Nothing was judged" in wb.diff(before, after, workload=driver()).gate()[0]
    with pytest.raises(wb.WorkbenchError, match="has no problem"):
        wb.diff(before, after, workload="nothing\nhere\n")


def test_a_small_slowdown_of_the_hottest_problem_fails(tmp_path):
    kept = [(m, "k", 100) for m in range(1, 30)]
    retimed = [(m, "k", 100 + m % 3 / 10 + 0.1) for m in range(1, 30)]
    files = table(tmp_path / "a.csv", (64, "k", 100), *kept), table(tmp_path / "b.csv", (64, "j", 112), *retimed)
    hot = wb.diff(*files, workload=text(f"9 {aiter(64)}", aiter(1), aiter(1, n=8)))
    assert hot.summary().sentence.endswith("Weighted time +10.8%, over 90.9% of calls.")
    assert hot.gate() == ["The workload is 10.8% slower, weighted by calls."]
    assert wb.diff(*files, workload=text(aiter(64), f"9 {aiter(1)}")).gate() == []


def test_the_gpu_is_told_or_named(tmp_path):
    def both(name, *ours):
        other = table(tmp_path / name, (64, "old", 5), gpu="gfx942,304").read_text().removeprefix(HEADER)
        return table(tmp_path / name, *ours).write_text((tmp_path / name).read_text() + other) and tmp_path / name

    before, after = both("a.csv", (64, "k", 5), (8, "k", 5)), both("b.csv", (8, "k", 5))
    assert "name your GPU" in wb.load(before).coverage(aiter(8)).summary().warnings[0]
    assert not wb.load(before).coverage(aiter_hit(8, 8)).summary().warnings
    assert wb.load(before).coverage(aiter(64), arch="gfx942").table()["kernel"].item() == "old"
    assert wb.diff(before, after, workload=aiter(64)).gate()
    assert not wb.diff(before, after, workload=wb.workload(aiter(64), arch="gfx942")).gate()


@pytest.mark.parametrize("name", PAIRS)
def test_a_review_says_what_the_files_diff_says(name, tmp_path):
    repo, work = Repo(tmp_path), wb.workload(TRAINING, SERVING)
    for file in PAIRS[name]:
        source = SAMPLES / file
        shutil.rmtree(tmp_path / "tuned", ignore_errors=True)
        found = (
            {path.name: path for path in source.iterdir()}
            if source.is_dir()
            else {PAIRS[name][0].rpartition("/")[2].replace("_before", ""): source}
        )
        repo.commit({f"tuned/{own}": path.read_bytes() for own, path in found.items()})
    reviewed, direct = wb.review("HEAD", tmp_path, workload=work), wb.diff(*sides(name), workload=work)
    shown = ("problem", "calls", "change", "verdict", "fails_gate")
    assert reviewed.table().select(shown).equals(direct.table().select(shown)) and reviewed.changes().height
    assert bool(reviewed.gate()) == bool(direct.gate())


def test_a_tree_falls_back_from_equality_to_its_grid(tmp_path, capsys):
    grid = (SAMPLES / PAIRS["logic"][0]).read_text()
    exact, name = grid.replace("GridBased", "Equality"), "gpu_Cijk_Alik_Bljk_HHS.yaml"
    repo = Repo(tmp_path)
    repo.commit({f"Logic/Equality/{name}": exact, f"Logic/GridBased/{name}": grid})
    lines = hipblaslt(64, 64, 1024), hipblaslt(65, 64, 1024), hipblaslt(8, 8, 8, "NN")
    tree = wb.load(tmp_path / "Logic")
    assert outcomes(tree, *lines) == ["exact", "grid", "miss"] and tree.resolve(lines[1]).reason.startswith(
        "GridBased/"
    )
    repo.commit({f"Logic/Equality/{name}": None})
    assert wb.review("HEAD", tmp_path, workload=text(*lines)).table()["change"].to_list() == ["unchanged"] * 3
    repo.commit({f"Logic/GridBased/{name}": grid.replace("gfx90a", "gfx942")})
    (log := tmp_path / "run.log").write_text(text(*lines))
    command = ["review", "HEAD", "-C", str(tmp_path), "--workload", str(log), "--gate"]
    assert main([*command, "--allow-unjudged"]) == 1 and "name your GPU" in capsys.readouterr().out
    assert main([*command, "--arch", "MI210"]) == 1
    assert "2 problems (66.7% of calls) lost" in capsys.readouterr().out


def test_a_row_that_moves_between_aiters_files_is_not_lost(tmp_path):
    name = "a8w8_blockscale_tuned_gemm.csv"
    table(tmp_path / "a" / name, (8, "k", 5), (64, "k", 5))
    table(tmp_path / "b" / name, (8, "k", 5))
    table(tmp_path / f"b/model_configs/m_{name}", (64, "j", 5))
    impact = wb.diff(tmp_path / "a", tmp_path / "b", workload=aiter(60))
    assert (impact.table()["change"].to_list(), impact.gate()) == (["changed"], [])


def test_the_list_to_tune_on_the_command_line(tmp_path, capsys):
    log, out = tmp_path / "run.log", tmp_path / "missing.txt"
    log.write_text(text(driver(), driver(n=3), f"5 {driver(n=5)} ", fft(64)))
    command = ["resolve", str(SAMPLES / PAIRS["miopen"][0]), "--list", str(log), "--format", "json", "--missing"]
    assert main([*command, str(out)]) == 0
    assert [row["calls"] for row in json.loads(capsys.readouterr().out)["problems"]] == [1, 5, 1]
    assert [line.split()[:4] for line in out.read_text().splitlines()] == [
        ["MIOpenDriver", "convfp16", "-n", n] for n in "53"
    ]
    assert main([*command, str(log)]) == 2 and "rocfft" in log.read_text()


def test_each_family_gets_its_own_untuned_table(tmp_path):
    bf16 = "family=bf16_tuned_gemm M=3 N=5 K=7 dtype=bf16 outdtype=bf16 bias=False"
    coverage = wb.load(SAMPLES / "aiter/configs").coverage(wb.workload(text(aiter(1, 8, 8), aiter(2, 8, 8)), bf16))
    assert {path.name: path.read_text() for path in coverage.write_missing(tmp_path / "next.csv")} == {
        "next.csv": "M,N,K\n1,8,8\n2,8,8\n",
        "next_bf16_untuned_gemm.csv": "M,N,K,bias,dtype,outdtype,scaleAB,bpreshuffle\n"
        "3,5,7,False,torch.bfloat16,torch.bfloat16,False,False\n",
    }


def test_what_is_rounded_can_be_tuned_too_and_no_text_becomes_shell(tmp_path):
    coverage = sides("logic")[0].coverage(["9x9x9 TN", "8x8x8 NN activation=`id`", "7x7x7 NN"])
    assert coverage.write_missing(tmp_path / "a")[0].read_text().count("\n") == 1
    written = coverage.write_missing(tmp_path / "a", rounded=True)[0].read_text()
    assert written.count("hipblaslt-bench") == 2 and "`" not in written
    assert "1 cannot be written" in coverage.build_tuner_files("a", rounded=True).summary


@pytest.mark.parametrize("format_", ["text", "markdown", "html", "csv", "json"])
def test_reports(format_, capsys):
    files = [str(SAMPLES / file) for file in PAIRS["miopen"]]
    assert main(["diff", *files, "--workload", str(TRAINING), "--gate", "--format", format_]) == 1
    assert main(["resolve", files[0], "--list", str(TRAINING), "--all", "--format", format_]) == 0
    assert capsys.readouterr().out.replace("\\", "").count("512-7-7-3x3-512-7-7-16") >= 2
