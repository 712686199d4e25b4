"""A form for one kernel's tunable settings."""

from functools import partial

import ipywidgets

from workbench.core.errors import EditError
from workbench.core.units import count
from workbench.formats.rocfft.document import SolutionMap
from workbench.formats.rocfft.kernels import find_breaches, parse_settings
from workbench.formats.rocfft.model import SWITCHES, Ref
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, row, set_visible
from workbench.views.state import State

_MOST_NAMED = 6
_SWITCH_HELP = {
    "use_3steps": "Use a three-step table for the large twiddle multiply",
    "half_lds": "Use half as much on-chip shared memory",
    "dir_reg": "Move data directly between global memory and registers",
    "buffer_inst": "Use buffer load and store instructions",
}


class KernelEditor(ipywidgets.Box):
    def __init__(self, state: State) -> None:
        super().__init__()
        add_classes(self, "wb-column wb-fft-editor")
        self._state = state
        self._ref = Ref("", "", 0)
        self._root: str | None = None
        # Enter takes the narrower of the two edits.
        for_root = state.guard(partial(self._apply, only_root=True))
        self._fields = {name: Field(name, for_root) for name in ("factors", "tpt", "tpb")}
        add_classes(self._fields["factors"], "wb-grow")
        self._switches = {
            name: ipywidgets.Checkbox(description=name, indent=False, tooltip=_SWITCH_HELP[name]) for name in SWITCHES
        }
        self._notes, self._error = markup.Html(), markup.Html()
        self._for_root = button("Apply to this root only", for_root, classes="wb-primary")
        self._for_all = button("Apply", state.guard(partial(self._apply, only_root=False)))
        self.children = [
            row(*self._fields.values(), classes="wb-nowrap"),
            row(*self._switches.values()),
            self._error,
            row(self._for_root, self._for_all),
            self._notes,
        ]

    def show(self, ref: Ref, root: str | None = None) -> None:
        """Show a kernel's settings. `root` is the one through which the user came to the kernel."""
        document = self._state.get_document(SolutionMap)
        kernel = document.graph.nodes[ref].kernel_key
        assert kernel is not None
        users = document.roots_using(*ref)
        others = [token for token in users if token != root]
        self._ref, self._root = ref, root if others else None
        config = kernel.config
        for name, numbers in (
            ("factors", config.factors),
            ("tpt", config.tpt[: len(kernel.shape)]),
            ("tpb", [config.tpb]),
        ):
            self._fields[name].value = " ".join(map(str, numbers))
        for name, switch in self._switches.items():
            switch.value = getattr(config, name)
        set_visible(self._for_root, self._root)
        label = f"Apply to all {len(users):,} roots" if len(users) > 1 else "Apply"
        self._for_all.description = self._for_all.tooltip = label
        (self._for_all.remove_class if self._root else self._for_all.add_class)("wb-primary")
        self._error.show()
        self._notes.show(
            *(markup.callout("bad" if b.severity == "error" else "warn", b.message) for b in find_breaches(kernel)),
            render_roots("Shared with" if root else "Used by", others) if others or not root else "",
            markup.hint(
                "factors: the radix of each pass. tpt: threads per transform. tpb: transforms per block. "
                "The workgroup size, wgs, follows from them."
            ),
        )

    def _apply(self, *, only_root: bool) -> None:
        try:
            settings = parse_settings({name: field.value for name, field in self._fields.items()})
            settings |= {name: switch.value for name, switch in self._switches.items()}
            (arch, token, option), root = self._ref, self._root if only_root else None
            edited = self._state.get_document(SolutionMap).set_kernel(arch, token, option, root=root, **settings)
        except EditError as error:
            self._error.show(markup.callout("bad", error))
        else:
            self._error.show(
                markup.hint("These are the settings that it has.")
                if edited is self._state.get_document(SolutionMap)
                else ""
            )
            self._state.edit(edited)


def render_roots(lead: str, tokens: list[str]) -> object:
    if not tokens:
        return markup.hint("No root uses it.")
    more = [f"and {len(tokens) - _MOST_NAMED:,} more"] if len(tokens) > _MOST_NAMED else []
    names = (markup.tag("div", "wb-mono", token) for token in tokens[:_MOST_NAMED])
    return markup.tag("div", "", f"{lead} {count(len(tokens), 'root')}:", *names, *more)
