"""The length N of a logged real inverse FFT. Some releases log N, and others the N/2+1 of its complex side."""

from workbench.formats.rocfft.tokens import Token


def list_real_lengths(logged: Token) -> list[int]:
    """List the real lengths that fill the layout's rows exactly, or else all that fit in them."""
    length = logged.lengths[0]
    complex_row, real_row = _measure_row(logged.istride, logged.idist), _measure_row(logged.ostride, logged.odist)
    options = [n for n in dict.fromkeys((length, 2 * length - 2, 2 * length - 1)) if n]
    fitting = [n for n in options if n // 2 + 1 <= complex_row and n <= real_row]
    exact = [n for n in fitting if n // 2 + 1 == complex_row and real_row in (n, 2 * complex_row)]
    return [length] if length in exact or not fitting else exact or fitting


def _measure_row(strides: tuple[int, ...] | None, distance: int | None) -> float:
    """Count how many elements of the fastest dimension have room before the next row or transform starts."""
    step, *others = strides or (1,)
    return min((other // step for other in (*others, distance or 0) if other > step > 0), default=float("inf"))
