"""What each GPU can do at most, by its data sheet, and where each figure was read."""

from collections.abc import Mapping
from typing import NamedTuple

from workbench.core.gpus import PRODUCTS, Gpu, find_product_names

PRECISIONS = ("fp64", "fp32", "tf32", "fp16", "bf16", "fp8", "int8", "fp4")
_ROCM = "ROCm's hardware specifications"
_MATRIX_CORES = "AMD's blog post on CDNA matrix cores"
_BOOK = "the accelerator tables of stas00/ml-engineering (second-hand)"
_NOTES = "Glenn Lockwood's processor notes (second-hand)"


class Peaks(NamedTuple):
    """One product's limits. `tflops` are dense, and for each precision the higher of its vector and matrix rates."""

    product: str
    tflops: Mapping[str, float]
    bandwidth_tb_s: float
    source: str
    #: Whether the rates are only known not to be exceeded, so that no share of them may be shown.
    is_upper_bound: bool = False


def _name_rates(*tflops: float | None) -> dict[str, float]:
    return {precision: rate for precision, rate in zip(PRECISIONS, tflops, strict=False) if rate}


_MI210 = _name_rates(45.3, 45.3, None, 181, 181, None, 181)
_MI300X = _name_rates(163.4, 163.4, 653.7, 1307.4, 1307.4, 2614.9, 2614.9)
_HOPPER = _name_rates(66.9, 66.9, 494.7, 989.4, 989.4, 1978.9, 1978.9)
_A100 = _name_rates(19.5, 19.5, 156, 312, 312, None, 624)
#: Of the products that a file cannot tell apart, the fastest comes first.
PEAKS = {
    peaks.product: peaks
    for peaks in (
        Peaks(
            "MI355X",
            _name_rates(78.6, 157.3, None, 2500, 2500, 5000, 5000, 10100),
            8.0,
            f"{_ROCM}; {_MATRIX_CORES}; {_BOOK}",
        ),
        Peaks(
            "MI350X",
            _name_rates(72.1, 144.2, None, 2300, 2300, 4600, 4600, 9200),
            8.0,
            f"{_ROCM}; {_BOOK}; fp64 and fp32 scaled by clock; bandwidth from gangliao.me (second-hand)",
        ),
        # Its int8 rate is quoted rounded down, and it has the MI300X's cores and clock.
        Peaks("MI325X", _MI300X, 6.0, f"{_ROCM}; {_MATRIX_CORES}; {_BOOK}"),
        Peaks("MI300X", _MI300X, 5.3, f"{_ROCM}; ServeTheHome's launch report (second-hand)"),
        Peaks(
            "MI300A",
            _name_rates(122.6, 122.6, 490, 980.6, 980.6, 1961, 1960),
            5.3,
            f"{_ROCM}; launch news (second-hand); tf32 and fp8 scaled by CUs",
        ),
        Peaks(
            "MI308X",
            {precision: rate * 80 / 304 for precision, rate in _MI300X.items()},
            5.3,
            "80/304 of the MI300X, since no peak is published; bandwidth from AITER's tests",
            is_upper_bound=True,
        ),
        Peaks(
            "MI250X",
            _name_rates(47.9, 47.9, None, 191.5, 191.5, None, 191.5),
            1.64,
            f"{_ROCM}; {_BOOK}; halved for one die",
        ),
        Peaks("MI210", _MI210, 1.64, f"{_ROCM}; AnandTech's launch report (second-hand); {_BOOK}"),
        Peaks("MI250", _MI210, 1.64, f"{_ROCM}; {_BOOK}; halved for one die"),
        Peaks(
            "MI100",
            _name_rates(11.5, 46.1, None, 184.6, 92.3, None, 184.6),
            1.23,
            f"{_ROCM}; AnandTech (second-hand)",
        ),
        Peaks("H200", _HOPPER, 4.8, f"{_BOOK}; {_NOTES}"),
        Peaks("H100", _HOPPER, 3.35, f"{_BOOK}; {_NOTES}; the SXM model"),
        Peaks("A100", _A100, 2.039, f"{_BOOK}; {_NOTES}; the 80 GB model"),
        Peaks("A100 40GB", _A100, 1.555, f"{_BOOK}; {_NOTES}"),
    )
}


def list_fitting_peaks(gpu: Gpu, name: str = "") -> list[Peaks]:
    """List the products that a GPU may be, the fastest first. A `name` such as MI300X says which it is."""
    fitting = [peaks for peaks in PEAKS.values() if gpu.arch and PRODUCTS[peaks.product.split()[0]].fits(gpu)]
    products = [f"{product} 40GB" if "40GB" in name.upper() else product for product in find_product_names(name)]
    for spellings in (products, [f"{product}X" for product in products]):
        if named := [peaks for peaks in fitting if peaks.product in spellings]:
            return named
    return fitting
