"""hipDNN's rule for when to stop timing an engine, replayed on recorded samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.core.errors import WorkbenchError


class Measurement(NamedTuple):
    iterations_run: int
    converged: bool
    min_time_ms: float
    avg_time_ms: float
    stddev_ms: float


def replay_stop_rule(
    samples_ms: Sequence[float],
    *,
    strategy: str = "run_until_stable",
    timed_iterations: int = 10,
    max_iterations: int = 100,
    window_size: int = 3,
    stability_threshold: float = 0.05,
) -> Measurement:
    """Say what the tuner would have recorded had it drawn these samples. The defaults are hipDNN's.

    Args:
        samples_ms: The times, in the order in which they were drawn.
        strategy: "run_until_stable", or "fixed_average".
        timed_iterations: How many samples a fixed average takes.
        max_iterations: How many samples are drawn at most while waiting for stable times.
        window_size: How many of the latest samples must be stable.
        stability_threshold: The deviation, as a share of their mean, below which they are stable.

    Examples:
        >>> wb.hipdnn.replay_stop_rule([2.0, 1.0, 1.0, 1.0, 9.0]).iterations_run
        4
    """
    if strategy not in ("run_until_stable", "fixed_average"):
        raise WorkbenchError(f"The strategy is run_until_stable or fixed_average, not {strategy!r}.")
    if min(len(samples_ms), timed_iterations, max_iterations, window_size) < 1:
        raise WorkbenchError("The stop rule needs at least one sample, one iteration and a window of one.")
    fixed = strategy == "fixed_average"
    samples = np.asarray(samples_ms, dtype=np.float32)[: timed_iterations if fixed else max_iterations]
    taken, converged = len(samples), fixed
    for end in () if fixed else range(window_size, len(samples) + 1):
        mean, deviation = _compute_moments(samples[end - window_size : end])
        if (deviation / mean if mean else 0) < np.float32(stability_threshold):
            taken, converged = end, True
            break
    mean, deviation = _compute_moments(samples[:taken])
    return Measurement(taken, converged, float(samples[:taken].min()), float(mean), float(deviation))


def _compute_moments(samples: NDArray[np.float32]) -> tuple[np.float32, np.float32]:
    # A cumulative sum adds left to right in float32, as the tuner does; `sum` adds pairwise.
    count = np.float32(len(samples))
    mean = np.clip(np.cumsum(samples)[-1] / count, samples.min(), samples.max())
    return mean, np.sqrt(np.cumsum((samples - mean) ** 2)[-1] / count)
