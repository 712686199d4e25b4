"""Ten times the entries, in every format: `python -m benchmarks.scaling [NAME...]`. The input is invented."""

import json
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import workbench as wb
from benchmarks.grown import grow
from benchmarks.harness import Figure, best_time, print_figures
from tests.formats.miopen.support import invented as find_db
from tests.formats.rocfft import support as fft
from tests.formats.rocsparse.support import report_of
from tests.formats.tensile import support as tensile
from tests.support.paths import SAMPLES

_GEMM = "transA,transB,grouped_gemm,batch_count,m,n,k,a_type,b_type,c_type,d_type,compute_type,hipblaslt-Gflops,us"
_VALUES = "T,N,0,1,{m},512,1024,f16_r,f16_r,f16_r,f16_r,f32_r,32052.0,33.5"


def _kernels(count: int, retuned: bool) -> Iterator[tuple[int, int]]:
    """Each entry's size and kernel. Retuning gives 1% another kernel."""
    return ((64 + n, n % 2 + (retuned and n % 100 == 7)) for n in range(count))


def _hipdnn(path: Path, count: int, retuned: bool) -> None:
    grow(path, count, "h100_device_run2" if retuned else "h100_device_run1", wildcards=True, retuned=retuned)


def _rocfft(path: Path, count: int, retuned: bool) -> None:
    kernel = fft.entries_of()["kernel_len1000_double_sbrr"][0]
    key, entries = kernel["kernel_key"], {}
    for length, number in _kernels(count // 2, retuned):
        token = f"kernel_len{length}_double_sbrr"
        config = key["kernelConfig"] | {"factors": [length], "tpt": [1, 0], "tpb": 64 + number, "wgs": 64 + number}
        entries[token] = [kernel | {"kernel_key": key | {"lengths": [length, 0], "kernelConfig": config}}]
        entries[f"{length}_dp_op_complex"] = [fft.step("CS_KERNEL_STOCKHAM", (token, 0), kind="SOL_LEAF_NODE")]
    data = [{"Problem": {"arch": fft.ARCH, "token": token}, "Solutions": nodes} for token, nodes in entries.items()]
    path.write_text(json.dumps({"Version": 3, "Data": data}, separators=(",", ":")).replace("]", " ]"))


def _rocsparse(path: Path, count: int, retuned: bool) -> None:
    path.write_bytes(report_of(*["reproducible"] * count, hash_=1 + retuned).to_bytes())


def _miopen(path: Path, count: int, retuned: bool) -> None:
    lines = find_db(count).splitlines(keepends=True)
    path.write_text("".join(line for n, line in enumerate(lines) if retuned or n % 100 != 7))


def _logic(path: Path, count: int, retuned: bool) -> None:
    path.write_text(tensile.logic_text([((m, 64, 1, 1024), kernel) for m, kernel in _kernels(count, retuned)]))


def _library(path: Path, count: int, retuned: bool) -> None:
    records = [tensile.solution(n, kernel, *tensile.problem_type()) for n, kernel in enumerate(tensile.KERNELS)]
    grid = tensile.table("GridBased", [((m, 64, 1, 1024), kernel) for m, kernel in _kernels(count, retuned)])
    tensile.write_library(path, {"TensileLibrary_0": ("TN", tensile.problem_type(), tensile.shard(records, grid))})


def _lines(sample: str, head: int, line: str) -> Callable[[Path, int, bool], None]:
    """The first lines of a sample, and then a line for each entry."""

    def write(path: Path, count: int, retuned: bool) -> None:
        lines = (SAMPLES / sample).read_text().splitlines()[:head]
        lines += [line.format(m=m, kernel=kernel) for m, kernel in _kernels(count, retuned)]
        path.write_text("\n".join(lines) + "\n")

    return write


_TUNABLEOP = "GemmTunableOp_Half_TN,tn_{m}_64_1024_ld_1024_1024_{m},Gemm_Hipblaslt_10{kernel},0.01"
_TUNING = f"    {_GEMM},solution_index\n    {_VALUES},10{{kernel}}"
_BENCH = f"[0]:{_GEMM}\n    {_VALUES}\n    --Solution index: 10{{kernel}}"
_AITER = "gfx950,256,{m},2048,3072,ck,{kernel},0,6.16,kernel_{kernel},2.04,1021.27,0"
#: The file's name, the smaller number of entries, and how it is written.
_INPUTS = {
    "hipDNN": ("config.json", 10_000, _hipdnn),
    "rocFFT": ("map.dat", 2_000, _rocfft),
    "rocSPARSE": ("report.json", 5_000, _rocsparse),
    "MIOpen": ("gfx90a68.ufdb.txt", 10_000, _miopen),
    "logic": ("logic.yaml", 5_000, _logic),
    "library": ("library", 10_000, _library),
    "TunableOp": ("results.csv", 5_000, _lines("tensile/tunableop_after.csv", 5, _TUNABLEOP)),
    "tuning": ("tuning.txt", 5_000, _lines("tensile/tuning.txt", 1, _TUNING)),
    "bench": ("bench.log", 2_000, _lines("tensile/bench.log", 2, _BENCH)),
    "AITER": (
        "a8w8_blockscale_tuned_gemm.csv",
        5_000,
        _lines("aiter/configs/a8w8_blockscale_tuned_gemm.csv", 1, _AITER),
    ),
}


def _pair(folder: Path, name: str, count: int) -> list[Path]:
    file, _, write = _INPUTS[name]
    paths = [folder / f"{count}{side}" / file for side in ("old", "new")]
    for retuned, path in enumerate(paths):
        path.parent.mkdir()
        write(path, count, bool(retuned))
    return paths


def _seconds(old: Path, new: Path) -> dict[str, float]:
    """On documents that were just loaded, since a document keeps what it has worked out."""
    times = {"load": best_time(lambda: wb.load(old).table(), 1)}
    ours, theirs = wb.load(old), wb.load(new)
    times["check"] = best_time(ours.check, 1)
    ours = wb.load(old)
    times["diff"] = best_time(lambda: wb.diff(ours, theirs).table(), 1)
    if not ours.read_only:
        ours, theirs, merged = wb.load(old), wb.load(new), []
        times["merge"] = best_time(lambda: merged.append(wb.merge(ours, theirs, policy="theirs").document), 1)
        times["save"] = best_time(lambda: merged[0].save(old.with_name(f"merged_{old.name}"), overwrite=True), 1)
    return times


def figures(name: str) -> Iterator[Figure]:
    count = _INPUTS[name][1]
    with tempfile.TemporaryDirectory() as folder:
        few, many = (_pair(Path(folder), name, count * factor) for factor in (1, 10))
        rounds = [([_seconds(*few) for _ in range(5)], _seconds(*many)) for _ in range(3)]
    for work in rounds[0][1]:
        # One short run can fall between the machine's slow spells, and a long one cannot. So short ones go in fives.
        small = min(statistics.mean(times[work] for times in five) for five, _ in rounds)
        large = min(times[work] for _, times in rounds)
        yield Figure(f"{name}: {work} {count * 10:,}", large, f"the same at {count:,}", small, at_most=12)


if __name__ == "__main__":
    for chosen in sys.argv[1:] or _INPUTS:
        print_figures(figures(chosen))
