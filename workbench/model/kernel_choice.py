"""The part of a document that gives an entry another kernel, for the formats that store a winner."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import polars as pl
from typing_extensions import Self

from workbench.core.columns import spell_tile
from workbench.core.edits import Edit
from workbench.core.errors import EditError
from workbench.core.units import count, format_cell, format_duration, shorten_name
from workbench.model.patching import EntryName, Patchable


class KernelOffer(NamedTuple):
    """A kernel that some entries could run. `like` is an entry that runs it. Without one, `parameters` name it."""

    label: str
    #: What speaks for it, such as its time on a neighbouring size.
    evidence: str
    parameters: Mapping[str, object]
    like: int | None = None
    #: Its whole name, where the label is only a part of that.
    name: str = ""


class ChoosesKernel(Patchable):
    """A format writes `read_kernel_parameters` and `_write_kernel`, and gets `set_kernel` and the widget's editor."""

    #: What else a change of kernel does to the file.
    kernel_change_note: ClassVar[str] = "The recorded time is that of the present kernel, so it is dropped."

    @abstractmethod
    def read_kernel_parameters(self, ids: Sequence[int]) -> list[Mapping[str, object]]:
        """Give for each of these entries the parameters that a person can type."""

    @abstractmethod
    def _write_kernel(self, ids: Sequence[int], like: int | None, parameters: Mapping[str, Any]) -> Self:
        """Give these entries the kernel of the entry `like`, if there is one, and then these parameters."""

    @property
    def can_set_kernel(self) -> bool:
        return not self.read_only

    @property
    def build_columns(self) -> Sequence[str]:
        """The problem columns that a kernel is built for, such as the GPU and the types."""
        return ()

    def set_kernel(
        self, entry: EntryName | Iterable[EntryName], /, like: EntryName | None = None, **parameters: Any
    ) -> Self:
        """Give one entry or many another kernel, as one edit. The old time goes, and only their own lines change.

        Args:
            entry: An `id` or a `problem` from `table("entries")`, or many of them.
            like: The entry whose kernel to take, with all its settings. It must be for the same GPU and types.
            **parameters: What to set, such as `splitK=2`. The format's page lists the names.

        Examples:
            >>> tuned = wb.load("sample_configs/aiter/a8w8_blockscale_tuned_gemm_after.csv")
            >>> tuned.set_kernel(0, like=1, splitK=2).table().select("splitK", "time_ms").row(0)
            (2, None)
        """
        self._refuse_if_read_only()
        if like is None and not parameters:
            raise EditError("Say which kernel to use: give like= another entry, or a parameter.")
        found = self.find_entries(entry)
        ids, donor = found["id"].to_list(), None if like is None else self._find_donor(like, found)
        edited = self._write_kernel(ids, donor, parameters) if ids else self
        if edited is self or len(edited.edits) == len(self.edits) + 1:
            return edited
        steps = [] if donor is None else [f"the {self.terms.kernel} of {self.find_entries(donor)['problem'][0]}"]
        steps += [" ".join(f"{name}={value}" for name, value in parameters.items())] if parameters else []
        words = (
            f"Use {' with '.join(steps)} for {count(len(ids), self.terms.entry) if ids[1:] else found['problem'][0]}"
        )
        names, donor_name = self._name_entries(ids), {} if donor is None else {"like": self._name_entries([donor])[0]}
        return self.record_edit(
            edited, Edit.call(words, "set_kernel", names if ids[1:] else names[0], **donor_name, **parameters)
        )

    def list_kernel_offers(self, ids: Sequence[int]) -> list[KernelOffer]:
        """List the kernels that the file uses and that are built for these entries, the nearest problems' first."""
        neighbours = self.rank_neighbours(ids).join(
            self.keyed_entries.select("id", offer="fingerprint"), on="id", maintain_order="left"
        )
        nearest = neighbours.with_columns(uses=pl.len().over("offer")).unique(
            "offer", keep="first", maintain_order=True
        )
        own = self.table("entries").row(by_predicate=pl.col("id") == ids[0], named=True)
        rows = nearest.with_columns(tile=spell_tile(nearest.columns)).rows(named=True)
        offers = []
        for row, parameters in zip(rows, self.read_kernel_parameters(nearest["id"].to_list()), strict=True):
            name = row["kernel"] or "unnamed"
            settings = (f"{key} {value}" for key, value in parameters.items() if isinstance(value, int) and value)
            label = " ".join([*filter(None, [row.get("backend"), row["tile"]]), *settings]) if row["tile"] else name
            evidence = f"{self._describe_neighbour(row, own)}; used by {count(row['uses'], self.terms.entry)}"
            offers.append(KernelOffer(shorten_name(label, 60), evidence, parameters, row["id"], name * (name != label)))
        return offers

    def rank_neighbours(self, ids: Sequence[int]) -> pl.DataFrame:
        """Give the entries whose kernels are built for all of these, those most like the first of them first."""
        entries = self.table("entries")
        chosen = entries.filter(pl.col("id").is_in(ids))
        if self.build_columns and chosen.select(self.build_columns).n_unique() > 1:
            return entries.clear()
        own = chosen.row(0, named=True)
        fitting = entries.filter(
            pl.col("in_force") | pl.col("id").is_in(ids), *(pl.col(n).eq_missing(own[n]) for n in self.build_columns)
        )
        differences = [
            pl.col(name).ne_missing(own[name]) for name in self.problem_columns if name not in self.size_columns
        ]
        sizes = [name for name in self.problem_columns if entries.schema[name].is_integer() and own[name] is not None]
        distances = [(pl.col(name).clip(1) / max(own[name], 1)).log().abs() for name in sizes]
        is_other = pl.col("id") != own["id"]
        keys = (is_other, pl.sum_horizontal(is_other, *differences), pl.sum_horizontal(is_other, *distances))
        return fitting.sort(keys, maintain_order=True)

    def _describe_neighbour(self, row: Mapping[str, Any], own: Mapping[str, Any]) -> str:
        differing = [name for name in self.problem_columns if row[name] != own[name]]
        place = " ".join(f"{name}={format_cell(name, row[name])}" for name in differing[:4])
        time = format_duration(row["time_ms"])
        return f"{time or 'runs'} {f'at {place}' if place else 'here'}"

    def _find_donor(self, like: EntryName, takers: pl.DataFrame) -> int:
        """Find the entry that `like` names, unless its kernel is built for something else than the takers' problems."""
        columns = self.select_columns(["id", "in_force", *self.build_columns])
        named = columns.join(self.find_entries(like), on="id").sort("in_force", descending=True, maintain_order=True)
        if named["problem"].n_unique() != 1:
            raise EditError("like= takes one entry, by its id or its problem.")
        donor, rows = named.row(0, named=True), columns.join(takers, on="id")
        for name in self.build_columns:
            for value in rows.filter(pl.col(name).ne_missing(donor[name]))[name]:
                raise EditError(
                    f"That {self.terms.kernel} was tuned for {name}={donor[name]}, and may not run for {name}={value}. "
                    f"Take one from an entry with the same {name}."
                )
        return int(donor["id"])

    def _name_entries(self, ids: Sequence[int]) -> list[EntryName]:
        """Name entries for a script. Unlike an id, a problem still holds once the file is saved and loaded again."""
        named = self.entries.select("id", "problem", pl.col("problem").is_unique().alias("is_unique"))
        return [text if is_unique else own for own, text, is_unique in named.filter(pl.col("id").is_in(ids)).rows()]

    def _pick_sole_parameter(self, name: str, like: int | None, parameters: Mapping[str, Any]) -> Any:
        """Give the value for a format whose kernel is named by a single parameter."""
        refuse_unknown_parameters(parameters, [name])
        return parameters[name] if like is None or parameters else self.read_kernel_parameters([like])[0][name]


def refuse_unknown_parameters(given: Iterable[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise EditError(f"This file's kernels have no parameter {name!r}. Choose from: {', '.join(known)}.")
