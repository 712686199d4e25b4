"""How often verdicts are wrong on the measured repeats, beside simpler rules. Nothing here is timed."""

import itertools
import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from workbench.actions.comparison import diff
from workbench.actions.registry import load_source
from workbench.core.source import Source
from workbench.documents.document import Document

MEASURED = Path(__file__).parents[1] / "sample_configs/measured"
_TIMES = ("min_time_ms", "avg_time_ms", "stddev_ms")
#: Gives, per entry of the second config, +1 for slower, -1 for faster and 0 for neither.
Rule = Callable[[Document, Document], np.ndarray]


@cache
def run(name: str, factor: float = 1, chosen: range = range(0)) -> Document:
    """A measured run without its raw samples, with the chosen entries made slower."""
    root = json.loads((MEASURED / f"{name}.json").read_text())
    for position in chosen:
        metadata = root["engine_overrides"][position]["autotune_metadata"]
        metadata.update({key: metadata[key] * factor for key in _TIMES})
    return load_source(Source(name, json.dumps(root).encode()))


def pairs(timer: str, gpu: str = "h100") -> Iterator[tuple[str, ...]]:
    return itertools.permutations(sorted(path.stem for path in MEASURED.glob(f"{gpu}_{timer}_run?.json")), 2)


def ours(before: Document, after: Document) -> np.ndarray:
    return diff(before, after).table()["verdict"].replace_strict({"slower": 1, "faster": -1}, default=0).to_numpy()


def _simple(time: str, limit: Callable[[pl.Expr, pl.Expr], pl.Expr]) -> Rule:
    def rule(before: Document, after: Document) -> np.ndarray:
        both = after.table().join(before.table(), on="problem", suffix="_0", maintain_order="left")
        move = pl.col(time) / pl.col(f"{time}_0") - 1
        scatter = (pl.col(f"stddev_ms{side}") / pl.col(f"avg_time_ms{side}") for side in ("", "_0"))
        return both.select(move.sign() * (move.abs() > limit(*scatter))).to_series().to_numpy()

    return rule


RULES: dict[str, Rule] = {
    "workbench": ours,
    "mean over the smaller stddev": _simple("avg_time_ms", pl.min_horizontal),
    "minimum over 5%": _simple("min_time_ms", lambda *_: pl.lit(0.05)),
    "minimum over 5% and 2 stddev": _simple("min_time_ms", lambda a, b: (2 * (a**2 + b**2).sqrt()).clip(0.05)),
}


def false_alarms(rule: Rule, timer: str) -> float:
    return float(np.mean([rule(run(a), run(b)) != 0 for a, b in pairs(timer)]))


def found(rule: Rule, timer: str, factor: float, every: int, gpu: str = "h100") -> float:
    """Plant a slowdown in every n-th entry, at each offset in turn, so that each entry is tried."""
    planted = [range(start, 130, every) for start in range(every)]
    hits = [rule(run(a), run(b, factor, p))[list(p)] == 1 for a, b in pairs(timer, gpu) for p in planted]
    return float(np.mean(hits))


def retuned(noise: Callable[[np.ndarray], np.ndarray], seed: int, entries: int = 300) -> tuple[np.ndarray, np.ndarray]:
    """An invented TunableOp retune in which a tenth of the kernels change and are 30% slower: verdicts, and which."""
    random = np.random.default_rng(seed)
    times, changed = np.exp(random.uniform(np.log(0.004), np.log(4), entries)), np.arange(entries) % 10 == 0

    def results(kernels: np.ndarray, true_ms: np.ndarray) -> Document:
        measured = true_ms * np.exp(noise(times) * random.standard_normal(entries))
        rows = (
            f"GemmTunableOp_Half_TN,tn_{n + 1}_64_64_ld_64_64_64,Gemm_Hipblaslt_{kernel},{time:.6g}"
            for n, (kernel, time) in enumerate(zip(kernels, measured, strict=True))
        )
        return load_source(Source("results", "\n".join(["Validator,PT_VERSION,2.6.0", *rows, ""]).encode()))

    sides = results(np.ones(entries, int), times), results(1 + changed, times * np.where(changed, 1.3, 1))
    return diff(*sides).table()["verdict"].to_numpy(), changed


def single_times(noise: Callable[[np.ndarray], np.ndarray], seeds: int = 40) -> tuple[float, float]:
    """The shares of false alarms, and of slowdowns found."""
    verdicts, changed = map(np.concatenate, zip(*(retuned(noise, seed) for seed in range(seeds)), strict=True))
    return float(np.isin(verdicts[~changed], ["slower", "faster"]).mean()), float(
        (verdicts[changed] == "slower").mean()
    )


def main() -> None:
    cases: dict[str, Callable[[Rule], float]] = {
        "false alarms, device timer (≤ 2%)": lambda rule: false_alarms(rule, "device"),
        "false alarms, host timer (≤ 2%)": lambda rule: false_alarms(rule, "host"),
        "10% in a tenth, device (≥ 95%)": lambda rule: found(rule, "device", 1.1, 10),
        "30% in a tenth, host (≥ 95%)": lambda rule: found(rule, "host", 1.3, 10),
        "20% in all, device (≥ 95%)": lambda rule: found(rule, "device", 1.2, 1),
    }
    print(f"{'':<36}{'  '.join(RULES)}")
    for name, measure in cases.items():
        print(f"{name:<36}{'  '.join(f'{measure(rule):{len(title)}.1%}' for title, rule in RULES.items())}")
    repeats = [pair for timer in ("device", "host") for gpu in ("h100", "h200") for pair in pairs(timer, gpu)]
    passes = [not diff(run(a), run(b)).gate() for a, b in repeats]
    print(f"The gate passes {sum(passes)} of {len(passes)} ordered pairs of repeats.")
    for name, noise in {"2% noise": lambda ms: 0.02, "1% and 0.4 µs": lambda ms: np.hypot(0.01, 0.0004 / ms)}.items():
        alarms, hits = single_times(noise)
        print(f"One time a side, {name}: {alarms:.2%} false alarms (≤ 1%), {hits:.1%} of 30% slowdowns found.")


if __name__ == "__main__":
    main()
