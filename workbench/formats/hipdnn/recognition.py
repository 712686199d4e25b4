"""Telling a config by its content."""

from workbench.core.source import Source


def is_config(source: Source) -> bool:
    head = source.head.lstrip()
    if not head.startswith(("{", "[", "/", "#")):
        return False
    if "engine_override" in head or ('"tensors"' in head and '"op"' in head):
        return True
    return head[0] == "{" and b'"engine_overrides"' in source.data
