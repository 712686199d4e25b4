"""The logic files that may be for the same GEMMs as another."""

import re
from bisect import bisect
from collections.abc import Hashable, Iterable, Iterator
from difflib import get_close_matches
from pathlib import PurePath

from workbench.core.findings import Finding
from workbench.core.tree import Tree
from workbench.formats.tensile.logic.model import Header

# Names start with the GPU, the transposes and the types: aquavanjaram_Cijk_Alik_Bljk_HHS_…
_START = re.compile(r".*?Cijk_[A-Za-z]+_[A-Za-z]+_[^_.]+")
_MOST_PER_FOLDER = 8


def find_siblings(place: Tree) -> Iterator[Tree]:
    """List the files of a like name in this folder and in those beside it.

    A GPU has a folder for each kind of table.
    """
    start, above = _START.match(place.name), place.parent.parent
    beside = (
        above / name for name in above.list_names() or () if name != place.parent.name and not name.startswith(".")
    )
    for folder in (place.parent, *beside):
        names = [name for name in folder.list_names() or () if name.endswith((".yaml", ".yml"))]
        names = [name for name in names if name.startswith(start[0])] if start else names
        # Comparing names is slow, so in a large folder only those that sort near this one are compared.
        middle, reach = bisect(names, place.name), 2 * _MOST_PER_FOLDER
        near = names[max(middle - reach, 0) : middle + reach]
        yield from (folder / name for name in get_close_matches(place.name, near, _MOST_PER_FOLDER, 0))


def find_device_clashes(files: Iterable[tuple[str, str, Header]]) -> Iterator[tuple[str, Finding]]:
    """Find the files whose DeviceNames differ from those of a file of the same name, schedule and GPU.

    Each file is its name for people, its whole path and its header. A folder for one chip id stands apart.
    """
    firsts: dict[Hashable, tuple[str, list[str]]] = {}
    for name, path, header in files:
        *folders, file = PurePath(path).parts
        nearest = next((part for part in reversed(folders) if f"{part}_".startswith(f"{header.arch}_")), header.arch)
        listed = header.settings.get("DeviceNames")
        devices = sorted(str(one).removeprefix("Device ").strip() for one in listed) if isinstance(listed, list) else []
        key = (file, str(header.settings.get("ScheduleName")), header.arch, header.cu_count, nearest)
        other, theirs = firsts.setdefault(key, (name, devices))
        if devices != theirs:
            message = (
                f"{name} is for the devices {', '.join(devices) or 'none'}, and {other} for "
                f"{', '.join(theirs) or 'none'}. A newer hipBLASLt does not build while such siblings differ."
            )
            yield name, Finding("sibling-devices", "error", message, f"{name}, DeviceNames", "Give both the same list.")
