"""The findings of a find-db."""

from collections.abc import Iterator

import polars as pl

from workbench.core.findings import Finding, Severity
from workbench.core.lines import Lines
from workbench.core.units import count, format_change, format_duration, shorten
from workbench.formats.miopen.content import Content

_NAIVE = "ConvDirectNaive"
_AGAIN = "Remove the entry, or measure it again with its driver command."
_RESTORE = "Restore the line, or Repair, which removes it."
_FLAWS: dict[str, tuple[Severity, str, str]] = {
    "damaged-line": ("error", "MIOpen cannot use this line: the item {} is cut short or garbled.", _RESTORE),
    "merged-line": (
        "error",
        "Two lines have run together, so MIOpen can use neither.",
        "Put the line break back, or Repair, which removes both.",
    ),
    "skipped-line": ("warning", "MIOpen skips this line, which is not KEY=Solver:time,…: {}.", _RESTORE),
    "skipped-item": ("warning", "MIOpen skips the item {}, which is incomplete.", "Repair removes it."),
    "repeated-key": ("warning", "An earlier line has this key, and MIOpen uses that.", "Repair removes this line."),
    "repeated-solver": ("warning", "{} is listed again, and MIOpen uses the first.", "Repair removes the later item."),
}


def list_misreadings(lines: Lines, content: Content) -> Iterator[Finding]:
    """List what MIOpen would read otherwise than we do throughout the file."""
    encoding = lines.encoding
    if encoding.is_wide or encoding.mark:
        cause = f"is in {encoding.label}, so MIOpen finds no key in it"
        cause = cause if encoding.is_wide else "starts with a byte order mark, which MIOpen takes for part of the key"
        yield Finding("encoding", "error", f"The text {cause}.", "the file", "Repair it.", fix="repair")
    if len(padded := content.flaws.filter(code="line-ends")["line"]):
        message = (
            f"There is a carriage return or a space around {count(len(padded), 'line')}. "
            "MIOpen takes it for part of the key, or of the last algorithm's name."
        )
        where = f"line {lines.number(padded[0])}"
        yield Finding("line-ends", "error", message, where, "Repair it.", fix="repair", subject="the file")


def list_flaws(lines: Lines, content: Content, rows: pl.DataFrame) -> Iterator[Finding]:
    listed = rows.filter(pl.col("code") != "line-ends")
    in_force = content.entries.select("problem", "id") if listed.height else content.entries.clear()
    listed = listed.join(in_force, on="problem", how="left", maintain_order="left")
    for line, key, code, text, row in listed.select("line", "problem", "code", "text", "id").rows():
        severity, message, remedy = _FLAWS[code]
        message, where = message.format(repr(shorten(text, 70))), f"line {lines.number(line)}"
        yield Finding(code, severity, message, where, remedy, row, "repair", key or text)


def locate_line(lines: Lines, line: int, key: str) -> str:
    return f"line {lines.number(line)}: {shorten(key, 90)}"


def check(lines: Lines, content: Content, *, is_user: bool) -> Iterator[Finding]:
    def build_finding(line: int, key: str, code: str, severity: Severity, message: str, remedy: str) -> Finding:
        return Finding(code, severity, message, locate_line(lines, line, key), remedy, line, subject=key)

    yield from list_misreadings(lines, content)
    yield from list_flaws(lines, content, content.flaws)
    zero = content.candidates.filter(time_ms=0).select("line", "problem", "engine", "rank")
    for line, key, solver, rank in zero.rows():
        message = f"{solver} has a time of 0, so it {'wins' if rank == 1 else 'outranks every measured solver'}."
        yield build_finding(
            line, key, "zero-time", "warning", message, "Nothing runs in no time. Remove this candidate."
        )
    rivals, won = pl.col("runner_up"), content.entries.filter(pl.col("winner").str.starts_with(_NAIVE))
    for line, key, solver, time in won.filter(rivals.is_null()).select("id", "problem", "winner", "time_ms").rows():
        cost = f", at {format_duration(time)} a call" if time > 0 else ""
        message = f"The only solver is {solver}{cost}. MIOpen keeps that naive one as a last resort."
        remedy = "Search again with a newer MIOpen, or try another layout or type, for which more solvers may apply."
        yield build_finding(line, key, "lone-naive", "warning", message, remedy)
    # On a grouped convolution, the naive solver often is the fastest.
    naive = won.filter(~rivals.str.starts_with(_NAIVE), groups=1)
    for line, key, solver, rival, margin in naive.select("id", "problem", "winner", rivals, "margin_ratio").rows():
        behind = f", which is at {format_change(margin)}" if margin else ""
        message = f"{solver}, a reference solver, wins over {rival}{behind}."
        yield build_finding(
            line, key, "naive-winner", "warning", message, f"The search may have been disturbed. {_AGAIN}"
        )
    for line, key in content.entries.filter(pl.col("direction").is_null()).select("id", "problem").rows():
        message = "The key has an obsolete or unknown shape, which MIOpen does not ask for."
        yield build_finding(line, key, "unknown-key", "warning", message, "Remove the entry.")
    if is_user and not lines.ends_with_newline:
        message = "The last line has no line break, so the next record that MIOpen appends will run into it."
        yield Finding("no-final-newline", "warning", message, "the last line", "Repair adds it.", fix="repair")
