"""Findings about a map's graph, tokens and kernels."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from workbench.core.findings import Finding, Severity
from workbench.core.progress import track
from workbench.core.units import count
from workbench.formats.rocfft import tokens
from workbench.formats.rocfft.check_text import WHOLE_FILE, check_text
from workbench.formats.rocfft.content import Content
from workbench.formats.rocfft.graph import Graph
from workbench.formats.rocfft.kernels import find_breaches
from workbench.formats.rocfft.model import DUMMY, INTERNAL, LEAF, Node, Ref
from workbench.formats.rocfft.schemes import NONE, SCHEMES
from workbench.formats.rocfft.tables import compute_root_id

_RETUNE = "Edit the kernel's settings."
_REPLACE = "Copy the plan again from a sound map, or remove it."
_RULES: dict[str, tuple[Severity, str]] = {
    "empty-entry": ("error", "Prune the map."),
    "mixed-entry": ("error", _REPLACE),
    "dangling-pointer": ("error", _REPLACE),
    "cycle": ("error", "Remove one of the nodes in the cycle, or the roots that reach it and then prune."),
    "oversized-plan": ("error", "Remove the root."),
    "wrong-children": ("error", _REPLACE),
    "incomplete-plan": ("error", _REPLACE),
    "misplaced-dummy": ("error", _REPLACE),
    "wrong-scheme": ("error", _REPLACE),
    "leaf-mismatch": ("error", _REPLACE),
    "mixed-precision": ("error", _REPLACE),
    "kernel-factors": ("error", _RETUNE),
    "kernel-threads": ("error", _RETUNE),
    "half-lds": ("error", "Turn half_lds off, or remove the plans that use this kernel."),
    "unusual-setting": ("warning", "rocFFT's tuner never chooses this. Test it on a GPU, or edit the kernel."),
    "ebtype-mismatch": ("warning", "Tune this problem again and copy its root in, or remove the root."),
    "odd-token": ("warning", "No program's problem has this token. Nothing is needed if only pointers use it."),
    "token-mismatch": ("warning", _REPLACE),
    "shared-root": ("warning", "Nothing is needed: edits here give the other plan its own copy."),
}
_FUSED = {None: "NONE", "fwd": "R2C_POST", "bwd": "C2R_PRE"}

#: A code and a message.
_Fault = tuple[str, str]


def list_findings(content: Content, graph: Graph) -> Iterator[Finding]:
    return chain(check_text(content, graph), _Checker(graph).list_findings())


def describe_wrong_ebtype(graph: Graph, root: Ref) -> str | None:
    """Say what is wrong, if a root reaches a kernel that has the real step of another kind of transform fused in."""
    if not (token := tokens.parse_token(root.token)):
        return None
    direction = token.direction if token.kind == "real" else None
    if not (wrong := graph.extents[root].fused - {"NONE", _FUSED[direction]}):
        return None
    kind = {None: "complex", "fwd": "forward real", "bwd": "backward real"}[direction]
    made_for = "forward" if min(wrong) == "R2C_POST" else "backward"
    return (
        f"{root.token} is a {kind} transform, but reaches a kernel with ebtype {min(wrong)}, made for a "
        f"{made_for} real one. rocFFT silently drops the plan's tuned kernels."
    )


class _Checker:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def list_findings(self) -> Iterator[Finding]:
        graph = self.graph
        for key, entry in graph.entries.items():
            yield from (
                self._build_finding(key.top, fault, str(key)) for fault in _find_entry_faults(key.token, entry.nodes)
            )
        for ref, node in track(graph.nodes.items(), "Checking nodes", len(graph.nodes)):
            faults = self._find_kernel_faults(ref, node) if node.is_kernel else self._step_faults(ref, node)
            yield from (self._build_finding(ref, fault, str(ref)) for fault in dict.fromkeys(faults))
        for parent, child in graph.cycles:
            yield self._build_finding(parent, ("cycle", f"The pointer to {child.token} closes a cycle."), str(parent))
        for root in graph.roots:
            yield from (self._build_finding(root, fault, str(root.key)) for fault in self._plan_faults(root))
        if graph.unreachable:
            message = (
                f"No root reaches {count(len(graph.unreachable), 'node')}. Merges leave these, and they do no harm."
            )
            yield Finding("unreachable-nodes", "info", message, WHOLE_FILE, "Prune the map to delete them.")

    def _build_finding(self, ref: Ref, fault: _Fault, where: str) -> Finding:
        code, message = fault
        severity, remedy = _RULES[code]
        root = self._a_root.get(ref)
        return Finding(code, severity, message, where, remedy, root and compute_root_id(root.key), subject=str(ref.key))

    @cached_property
    def _a_root(self) -> dict[Ref, Ref]:
        """One root that reaches each node in use."""
        roots = {root: root for root in self.graph.roots}
        for ref in reversed(self.graph.bottom_up):
            for child in self.graph.children[ref] if ref in roots else ():
                roots.setdefault(child, roots[ref])
        return roots

    @staticmethod
    def _find_kernel_faults(ref: Ref, node: Node) -> Iterator[_Fault]:
        if kernel := node.kernel_key:
            yield from ((breach.code, breach.message) for breach in find_breaches(kernel))
            if tokens.is_kernel_token(ref.token) and ref.token != (proper := tokens.write_kernel_token(kernel)):
                yield "token-mismatch", f"By its key, this kernel belongs under {proper}."

    def _step_faults(self, ref: Ref, node: Node) -> Iterator[_Fault]:
        children = self.graph.children[ref]
        if node.type == DUMMY and ref.option:
            yield "misplaced-dummy", "A dummy belongs only at option 0."
        if node.type == INTERNAL and not node.solves_problem:
            yield "wrong-scheme", f"{node.scheme} does not split a problem, so an internal node cannot have it."
        if (node.type == DUMMY) != (node.scheme == NONE):
            yield "wrong-scheme", "CS_NONE is the scheme of a dummy, and of no other node."
        due = {DUMMY: (not children, "none"), LEAF: (len(children) == 1, "one"), INTERNAL: (bool(children), "some")}
        if not due[node.type][0]:
            has = count(len(children), "child", "children")
            yield "wrong-children", f"This {node.type} has {has}, and needs {due[node.type][1]}."
        if fault := self.graph.unfinished.get(ref):
            yield "incomplete-plan", f"The plan cannot run: {fault}."
        for child in children:
            yield from self._find_pointer_faults(ref, node, child)

    def _find_pointer_faults(self, ref: Ref, node: Node, child: Ref) -> Iterator[_Fault]:
        target = self.graph.nodes.get(child)
        if target is None:
            yield "dangling-pointer", f"It points at option {child.option} of {child.token}, which does not exist."
        elif target.type == DUMMY:
            yield "misplaced-dummy", f"It points at the dummy of {child.token}, so rocFFT passes over the plan."
        elif target.is_kernel != (node.type == LEAF):
            yield "wrong-children", f"A {node.type} cannot have the {target.type} {child.token} as a child."
        elif self.graph.is_root(child):
            yield "shared-root", f"It uses the root {child.token} as a step, so tuning that changes this plan too."
        elif kernel := target.kernel_key:
            if kernel.scheme != node.scheme:
                yield "leaf-mismatch", f"The leaf's scheme is {node.scheme}, and its kernel's is {kernel.scheme}."
            token = tokens.parse_token(ref.token)
            if token and (token.lengths[: len(kernel.shape)], token.precision) != (kernel.shape, kernel.precision):
                has = f"{tokens.format_lengths(kernel.shape)} in {kernel.precision} precision"
                yield "leaf-mismatch", f"The leaf is for {ref.token}, and its kernel for {has}."

    def _plan_faults(self, root: Ref) -> Iterator[_Fault]:
        extent, token = self.graph.extents[root], tokens.parse_token(root.token)
        if extent.is_oversized:
            size = f"at least {extent.nodes:,} nodes, {extent.depth:,} deep"
            yield "oversized-plan", f"The plan expands to {size}. No FFT needs more than a few dozen."
        if len(precisions := extent.precisions | ({token.precision} if token else set())) > 1:
            yield "mixed-precision", f"The plan mixes {' and '.join(sorted(precisions))} precision."
        if message := describe_wrong_ebtype(self.graph, root):
            yield "ebtype-mismatch", message


def _find_entry_faults(token: str, nodes: tuple[Node, ...]) -> Iterator[_Fault]:
    if not nodes:
        yield "empty-entry", "The entry has no nodes."
    if len(types := {node.type for node in nodes}) > 1 and any(node.is_kernel for node in nodes):
        yield "mixed-entry", f"Kernels share this entry with other nodes: {', '.join(sorted(types))}."
    parsed = tokens.parse_token(token)
    if not (parsed or token in tokens.BUILTIN_TOKENS or tokens.is_kernel_token(token)):
        yield "odd-token", "The token has none of the forms that rocFFT writes."
    for scheme in dict.fromkeys(node.scheme for node in nodes if parsed and node.type in (LEAF, INTERNAL)):
        due = "" if SCHEMES[scheme].is_problem else SCHEMES[scheme].abbreviation
        if parsed and (parsed.abbreviation or "") not in (due, SCHEMES[scheme].abbreviation):
            yield "token-mismatch", f"The token's prefix does not fit the scheme {scheme}."
