"""Large configs, grown from the measured runs by giving their entries new batch sizes."""

import json
from pathlib import Path

import msgspec

MEASURED = Path(__file__).parents[1] / "sample_configs/measured"


def grow(
    path: Path, count: int, run: str = "h100_device_run1", *, wildcards: bool = False, retuned: bool = False
) -> Path:
    """With `wildcards`, 1% of the entries match any batch. With `retuned`, 1% have another engine."""
    seeds = json.loads((MEASURED / f"{run}.json").read_text())["engine_overrides"]
    entries = []
    for position in range(count):
        lap, seed = divmod(position, len(seeds))
        first, *others = seeds[seed]["tensors"]
        dim = [first["dim"][0] + 100 * lap, *first["dim"][1:]]
        if wildcards and position % 100 == 50:
            dim = [-1, dim[1] + position, *dim[2:]]
        entry = {**seeds[seed], "tensors": [{**first, "dim": dim}, *others]}
        entries.append({**entry, "engine_name": "CUDNN_ENG1"} if retuned and position % 100 == 7 else entry)
    path.write_bytes(msgspec.json.format(msgspec.json.encode({"engine_overrides": entries, "version": 2})) + b"\n")
    return path
