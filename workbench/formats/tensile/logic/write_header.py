"""Changing a logic file's settings in its text."""

import re
from collections.abc import Mapping

from workbench.formats.tensile.logic.layout import find_section
from workbench.formats.tensile.logic.model import SECTIONS, Header
from workbench.formats.tensile.yaml_text import write_flow

DEFAULT = "DefaultSolution."


def list_fields(header: Header) -> dict[str, object]:
    return {**header.settings, **{DEFAULT + name: value for name, value in header.defaults.items()}}


def set_fields(text: str, header: Header, fields: Mapping[str, object]) -> str:
    """Set fields, or remove those that are None. What cannot be placed is left, so the caller must read the result."""
    newline = "\r\n" if "\r\n" in text else "\n"
    text, wanted = text if text.endswith("\n") else text + newline, {**header.settings, **fields}
    for field, value in fields.items():
        name = field.removeprefix(DEFAULT)
        is_own = name in (*SECTIONS, "CUCount", "Variant") and name == field
        holder = "DefaultSolution" if name != field else "ProblemType" if not is_own else name
        holder = "ArchitectureName" if holder == "CUCount" and not header.is_mapping else holder
        if (
            section := find_section(text, holder, is_mapping=header.is_mapping) if holder != "Variant" else None
        ) is None:
            text += f"{name}: {write_flow(value)}{newline}" if header.is_mapping and is_own else ""
            continue
        old = text[section.start : section.end].replace("\r\n", "\n")
        new = _write_section(holder, wanted, is_mapping=header.is_mapping) if is_own else _set_member(old, name, value)
        text = text[: section.start] + new.replace("\n", newline) + text[section.end :]
    return text


def _write_section(name: str, settings: Mapping[str, object], *, is_mapping: bool) -> str:
    value = settings.get(name)
    if is_mapping:
        return "" if value is None else f"{name}: {write_flow(value)}\n"
    if name == "MinimumRequiredVersion":
        value = {name: value}
    elif name == "ArchitectureName" and settings.get("CUCount"):
        value = {"Architecture": value, "CUCount": settings["CUCount"]}
    return f"- {write_flow(value)}\n"


def _set_member(section: str, name: str, value: object) -> str:
    """Set a member of a section. In a list the first member shares its line with the dash."""
    is_item = section.startswith("-")
    body = f" {section[1:]}" if is_item else section
    indent = found[1] if (found := re.search(r"^( +)[^\s#]", body, re.MULTILINE)) else "  "
    line = "" if value is None else f"{indent}{name}: {write_flow(value)}\n"
    old = re.search(rf"^{indent}{re.escape(name)}:.*\n(?:{indent}[ -].*\n)*", body, re.MULTILINE)
    body = body[: old.start()] + line + body[old.end() :] if old else body + line
    return f"-{body[1:]}" if is_item else body
