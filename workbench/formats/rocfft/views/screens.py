"""The tabs of a solution map."""

from workbench.formats.rocfft.views.copying import CopyView
from workbench.formats.rocfft.views.details import ChangeDetail, KernelDetail, NodeDetail, RootDetail
from workbench.formats.rocfft.views.lookup import PlanLookup
from workbench.views.base import Screen, Tab, require_peers
from workbench.views.browse import BrowseView
from workbench.views.compare import CompareView, make_compare_tab
from workbench.views.coverage import COVERAGE
from workbench.views.explore.view import EXPLORE
from workbench.views.parts.layout import add_classes
from workbench.views.parts.look import Look, split_by_entries
from workbench.views.state import State

_DETAILS = {"roots": {"Details": RootDetail}, "nodes": {"Details": NodeDetail}, "kernels": {"Details": KernelDetail}}
_TYPES = {
    "SOL_DUMMY": "dummy",
    "SOL_BUILTIN_KERNEL": "built-in",
    "SOL_KERNEL_ONLY": "kernel",
    "SOL_LEAF_NODE": "leaf",
    "SOL_INTERNAL_NODE": "internal",
}
_MINOR = ("istride", "ostride", "idist", "odist", "ioffset", "ooffset")


def _look(state: State) -> Look:
    roots = (
        file.document.select_columns(["problem", *state.document.problem_columns])
        for file in (state.file, *state.peers)
    )
    return Look(
        headings={"root_count": "used by", "other_token": "token", "placement": "place", "direction": "dir"},
        texts={"type": _TYPES.__getitem__},
        # A token does not name its GPU.
        split_problems=split_by_entries(*(table.drop("arch") for table in roots)),
        minor=_MINOR,
    )


def _browse(state: State) -> BrowseView:
    document = state.document
    gpu = ["arch"] if document.scopes[1:] else []
    return BrowseView(
        state, _DETAILS, columns={name: [*gpu, *document.brief_columns(name)] for name in ("nodes", "kernels")}
    )


SCREEN = Screen(
    (
        Tab("Plans", _browse),
        make_compare_tab(
            lambda state: add_classes(CompareView(state, ChangeDetail, details_first=True), "wb-fft-compare")
        ),
        EXPLORE,
        Tab("Look up", PlanLookup),
        COVERAGE,
        Tab(
            "Copy roots",
            CopyView,
            require_peers(1, "No other map", "Open the map that has the roots to copy."),
            lambda _: False,
            "Copy roots from another map…",
        ),
    ),
    look=_look,
)
