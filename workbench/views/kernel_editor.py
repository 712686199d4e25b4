"""The one editor of an entry's kernel: pick one that the file knows, set its parameters, and use it."""

from collections.abc import Mapping
from typing import cast

import polars as pl

from workbench.core.units import count
from workbench.documents.document import Document
from workbench.model.kernel_changes import ABSENT, compare_parameters
from workbench.model.kernel_choice import ChoosesKernel, KernelOffer
from workbench.views.base import Detail
from workbench.views.notice import Notice
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, column, row
from workbench.views.state import State

_KEEP = "keep"
_MOST_DIFFERENCES, _MOST_ABOVE = 8, 6


class KernelEditor(Detail):
    """Choosing in the menu only previews. The file changes on the button, or on Enter in a field."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._apply = state.guard(self._use_kernel)
        self._ids: list[int] = []
        self._offers: dict[str, KernelOffer] = {}
        self._present: Mapping[str, object] = {}
        self.fields: dict[str, Field] = {}
        self.menu = Choice("Kernel", state.guard(lambda _: self._preview()), look="bare-menu")
        self._parameters, self._about = row(), markup.Html()
        self._use, self._form = button("Use it", self._apply, classes="wb-primary"), column()

    @property
    def _document(self) -> ChoosesKernel:
        assert isinstance(self.state.document, ChoosesKernel)
        return self.state.document

    def show(self, rows: pl.DataFrame) -> None:
        document = self._document
        # A diff also has rows that the file has lost.
        entries = document.entries.filter(pl.col("id").is_in(rows["id"].implode()))
        self._ids = entries["id"].to_list()
        self.children = [self.text, self._form] if self._ids else [self.text]
        if not self._ids:
            self.text.show(markup.empty_state("No entry selected", "Select one or many, to give them another kernel."))
            return
        kernels, noun = entries["kernel"].unique(), document.terms.kernel
        own = document.read_kernel_parameters(self._ids)
        self._present = {
            name: value if all(one[name] == value for one in own) else "" for name, value in own[0].items()
        }
        self._offers = {str(number): offer for number, offer in enumerate(document.list_kernel_offers(self._ids))}
        runs = markup.tag("div", "wb-kernel-name", kernels[0] or "unnamed") if len(kernels) == 1 else ""
        several = f"{count(len(self._ids), document.terms.entry)} with {count(len(kernels), noun)}"
        self.text.show(markup.heading(several if self._ids[1:] else "What runs now"), runs)
        labels = {key: offer.label + " (runs now)" * ([offer.like] == self._ids) for key, offer in self._offers.items()}
        self.menu.offer(
            {_KEEP: f"Choose another {noun}…", **labels},
            _KEEP,
            {key: " · ".join(filter(None, [offer.evidence, offer.name])) for key, offer in self._offers.items()},
        )
        self._preview()

    def _get_chosen_parameters(self) -> dict[str, str]:
        offer = self._offers.get(self.menu.value)
        parameters = offer.parameters if offer else self._present
        return {name: "" if value is None else str(value) for name, value in parameters.items()}

    def _preview(self) -> None:
        offer, parameters = self._offers.get(self.menu.value), self._get_chosen_parameters()
        for name, text in parameters.items():
            if name not in self.fields:
                is_short = isinstance(self._present.get(name), int) or len(parameters) > 2
                self.fields[name] = add_classes(Field(name, self._apply), "" if is_short else "wb-whole-line")
            self.fields[name].value = text
        self._parameters.children = [self.fields[name] for name in parameters]
        # Many fields would push the button out of sight.
        middle = (self._use, self._parameters) if len(parameters) > _MOST_ABOVE else (self._parameters, self._use)
        self._form.children = [self.menu, *middle, self._about]
        self._about.show(*(self._describe(offer) if offer else ()), markup.hint(self._document.kernel_change_note))

    def _describe(self, offer: KernelOffer) -> list[object]:
        parts: list[object] = [markup.tag("div", "", f"{offer.evidence[:1].upper()}{offer.evidence[1:]}.")]
        if offer.like is not None and not self._ids[1:]:
            entries, names = self._document.table("entries"), self._document.kernel_columns
            now, then = (entries.filter(id=own).select(names).row(0, named=True) for own in (self._ids[0], offer.like))
            if found := [one for one in compare_parameters(now, then) if ABSENT not in one]:
                parts.append(markup.grid(("parameter", "now", "then"), found[:_MOST_DIFFERENCES]))
            if found[_MOST_DIFFERENCES:]:
                parts.append(markup.hint(f"And {len(found) - _MOST_DIFFERENCES} more."))
        return [*parts, markup.tag("div", "wb-kernel-name", offer.name)]

    def _use_kernel(self) -> None:
        offer, chosen, document = self._offers.get(self.menu.value), self._get_chosen_parameters(), self._document
        typed = {name: text for name in chosen if (text := self.fields[name].value.strip()) != chosen[name]}
        like = offer.like if offer else None
        parameters = {**(offer.parameters if offer and like is None else {}), **typed}
        edited = document.set_kernel(self._ids, like, **parameters) if offer or typed else document
        if edited is document:
            self.state.tell(
                Notice(f"That is what runs already. Choose another {document.terms.kernel}, or change a value.")
            )
        else:
            self.state.edit(cast(Document, edited))
