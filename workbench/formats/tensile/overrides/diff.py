"""How two override files differ: in a row's winner, and in the builds that they are for."""

from collections.abc import Iterator, Mapping, Sequence

from workbench.core.findings import Finding, warn
from workbench.model.comparing import OTHER_SCOPE
from workbench.model.kernel_changes import ABSENT, Difference, compare_parameters
from workbench.problems.tensile_names import parse_tensile_name


def compare_winners(
    old: str, new: str, old_name: str | None, new_name: str | None, *, is_one_build: bool
) -> list[Difference]:
    """Compare two winners.

    Within a build the index says all. Across builds only a kernel's name does, where both rows have one.
    """
    is_other_kernel = old_name != new_name if old_name and new_name else None
    if not (is_other_kernel or (old != new and (is_one_build or is_other_kernel is None))):
        return []
    was, now = (side.removeprefix("Gemm_") for side in (old, new))
    found = [Difference("kernel", was, now)] if was != now else []
    if is_other_kernel and old_name and new_name:
        parameters = parse_tensile_name(old_name), parse_tensile_name(new_name)
        named = compare_parameters(*parameters) if all(parameters) else []
        found += named or ([] if found else [Difference("kernel_name", old_name, new_name)])
    return found


def compare_validators(old: Mapping[str, str], new: Mapping[str, str]) -> list[Difference]:
    every = (Difference(name, old.get(name, ABSENT), new.get(name, ABSENT)) for name in {**old, **new})
    return [difference for difference in every if difference.before != difference.after]


def warn_of_builds(found: Sequence[Difference], *, is_one_dialect: bool) -> Iterator[Finding]:
    if not is_one_dialect:
        message = "One file is hipBLASLt's and the other TunableOp's. Their keys differ, so no row is on both sides."
        yield warn(OTHER_SCOPE, message)
    elif found:
        lines = "; ".join(f"{name} {before or '(empty)'} → {after or '(empty)'}" for name, before, after in found)
        yield warn(OTHER_SCOPE, f"The two are for different builds, where one index may mean two kernels: {lines}.")
