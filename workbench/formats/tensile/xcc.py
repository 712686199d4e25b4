"""Whether a solution's mapping of workgroups to chiplets (XCCs) can run on its GPU."""

CHECK = "WorkgroupMappingXCCCheck"


def explain_xcc_fault(xcc: object, group: object, cu_count: int | None) -> str:
    """Say why the library's check rejects a mapping, or give "". A `group` of -1 stands for the CU count.

    `cu_count` is the one that the solution is for. One for any count is run without the mapping where it does not fit.
    """
    if type(xcc) is not int or xcc == -1:
        return ""
    if xcc < 1 or xcc & (xcc - 1):
        return f"WorkGroupMappingXCC is {xcc}, which is neither -1 nor a power of two"
    if group == -1 and cu_count and cu_count % xcc:
        return f"WorkGroupMappingXCC is {xcc}, which does not divide the {cu_count} CUs"
    if type(group) is int and group > 0 and group % xcc:
        return f"WorkGroupMappingXCC is {xcc}, which does not divide its group of {group}"
    return ""
