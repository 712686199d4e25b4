"""Findings about a map's version and text: whether rocFFT reads what is written."""

from collections.abc import Iterator

from workbench.core.errors import Remedy
from workbench.core.findings import Finding, Severity
from workbench.core.progress import track
from workbench.core.units import count
from workbench.formats.rocfft import repairs
from workbench.formats.rocfft.content import Content
from workbench.formats.rocfft.graph import Graph
from workbench.formats.rocfft.model import CURRENT_VERSION
from workbench.formats.rocfft.tables import compute_root_id

WHOLE_FILE = "the whole file"
_REPAIR = "Repair rewrites this in rocFFT's own layout."
_REMEDIES = {"missing-key": "Repair fills in the default, or works out tpb or wgs. Check the value afterwards."}


def list_obstacles(content: Content, graph: Graph) -> Iterator[Finding]:
    """List what keeps today's rocFFT from reading the map as it is meant. Each of these stops a save."""
    if content.version != CURRENT_VERSION:
        message = f"This is version {content.version}, and rocFFT reads only version {CURRENT_VERSION}."
        if lost := sum(map(graph.is_root, repairs.list_lost_in_upgrade(content, graph))):
            message += f" Upgrading deletes {count(lost, 'root')} built on invalid half_lds kernels."
        yield Finding("old-version", "error", message, WHOLE_FILE, "Upgrade it.", fix="upgrade")
        return
    if content.encoding.is_wide:
        message = f"The text is {content.encoding.label}, which rocFFT cannot read."
        yield Finding("encoding", "error", message, WHOLE_FILE, "Repair turns it into UTF-8.", fix="repair")
    if fault := content.frame_misreading:
        yield Finding(fault.code, "error", fault.message, WHOLE_FILE, _REPAIR, fix="repair")
    for entry in track(content.entries, "Checking entries", len(content.entries)):
        if fault := entry.misreading:
            row = compute_root_id(entry.key) if graph.is_root(entry.key.top) else None
            remedy = _REMEDIES.get(fault.code, _REPAIR)
            yield Finding(fault.code, "error", fault.message, str(entry.key), remedy, row, "repair")
    for ref in repairs.list_callbacks(graph):
        message = "Version 3 has no callback scheme, so rocFFT refuses the whole file."
        yield Finding(
            "callback-leaf", "error", message, str(ref), "Repair removes the leaf.", fix="repair", subject=str(ref.key)
        )


def check_text(content: Content, graph: Graph) -> Iterator[Finding]:
    yield from list_obstacles(content, graph)
    is_current = content.version == CURRENT_VERSION
    for entry in content.entries:
        if entry is not content.by_key[entry.key]:
            message = "An earlier entry has the same arch and token, so rocFFT ignores this one."
            remedy = f"{'Repair' if is_current else 'Upgrade'} deletes the later entry."
            fix: Remedy = "repair" if is_current else "upgrade"
            yield Finding("duplicate-entry", "error", message, str(entry.key), remedy, fix=fix)
    if is_current and not (content.is_json and all(e.misreading or e.is_strict_json for e in content.entries)):
        message = "The text is not strict JSON with plain numbers and booleans, so it cannot be compiled into rocFFT."
        yield Finding("loose-json", "warning", message, WHOLE_FILE, _REPAIR, fix="repair")
    yield from _check_arch_names(graph)


def _check_arch_names(graph: Graph) -> Iterator[Finding]:
    named = [node.kernel_key.gcn_arch_name is not None for node in graph.nodes.values() if node.kernel_key]
    if not any(named):
        return
    severity: Severity = "warning" if all(named) else "error"
    message = "Kernels have gcn_arch_name. Only a rocFFT that writes this key can read it; older ones lose entries."
    remedy = "Use the map with the rocFFT that made it."
    if not all(named):
        message = "Only some kernels have gcn_arch_name. A newer rocFFT needs it in all, and an older one in none."
        remedy = "Keep the maps of the two rocFFT versions apart."
    yield Finding("gcn-arch-name", severity, message, WHOLE_FILE, remedy)
