"""Which entry a problem hits."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.core.units import format_duration
from workbench.formats.hipdnn.document import Config
from workbench.views.lookup import LookupView
from workbench.views.parts import markup

_BLIND = (
    "A hit does not tell apart data types, convolution padding, stride or dilation, fused neighbours, or GPUs: "
    "problems that differ only in those share the entry. If the engine cannot run the graph, hipDNN falls back "
    "to its default order and tries no later entry."
)


class ConfigLookup(LookupView):
    help = "The op, then id=dims/strides per tensor, then any criteria: reduction in=8x64/64x1 reduction_mode=ADD."

    def write_question(self, entry: Mapping[str, Any]) -> str:
        return str(entry["problem"]).replace("*", "1")

    def answer(self, question: str) -> Sequence[object]:
        config = self.state.get_document(Config)
        result = config.resolve(question)
        verdict = markup.callout("good" if result.found else "warn", result.reason)
        index = result.rule_index if result.found else result.nearest_index
        if index is None:
            return [verdict]
        entry = config.table().row(index, named=True)
        self.link("Show the entry", "Entries", "entries", entry["id"])
        facts = {
            "matches": markup.mono(entry["problem"]),
            "engine": markup.join([markup.swatch(self.state.palette(entry["engine"])), entry["engine"]]),
            "engine id": entry["engine_id"],
            "min time": format_duration(entry["min_time_ms"]),
            "knobs (not applied)": entry["knobs"],
        }
        title = markup.heading(f"Entry {index}" if result.found else f"The nearest: entry {index}")
        return [verdict, title, markup.facts(facts.items()), markup.hint(_BLIND) if result.found else ""]
