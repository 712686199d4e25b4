"""The groups of a diff as a table, worded as its report words them."""

from workbench.model.diff import Diff
from workbench.model.named import Named
from workbench.views.parts.look import Look
from workbench.views.parts.table import DataTable

GROUPS = "Groups"


def show_groups(table: DataTable, diff: Diff[Named], *, is_beside_rows: bool = False) -> None:
    """Beside a table of their rows there is little room, and that table has the sizes."""
    tones = {group.status: group.tone for group in diff.change_groups}
    table.look = Look(tones={"status": tones})
    columns = ["rows", "status", "what_changed", "times", *(() if is_beside_rows else ("sizes",))]
    table.show(diff.groups(), columns, selection=(), empty="Nothing changed.")


def list_grouped_ids(table: DataTable) -> list[int]:
    """Give the ids of the rows of the selected groups."""
    return [row for ids in table.selected_rows["row_ids"].to_list() for row in ids]
