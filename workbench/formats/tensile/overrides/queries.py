"""A row as the call that it answers, from which its tuner's command can be written."""

from workbench.core.errors import WorkbenchError
from workbench.formats.tensile.log_syntax import GEMMS, build_query
from workbench.formats.tensile.overrides.facts import list_gemm_keywords
from workbench.formats.tensile.overrides.model import Row
from workbench.model.query import LISTED, Query
from workbench.problems.gemm import LEADING, make_gemm
from workbench.problems.logged_gemm import make_call, make_unclear_call


def build_row_query(row: Row) -> Query:
    """A row of a form that is unknown here gives an unclear query, which a list names and leaves out."""
    try:
        if row.dialect == "tunableop":
            if found := GEMMS.read_pasted(f"{row.cells['operator']},{row.cells['parameters']}"):
                return found[0]
            raise WorkbenchError("Its operator is no GEMM.")
        leading = {name: int(row.cells[name]) for name in LEADING if row.cells.get(name, "").isdecimal()}
        return build_query(LISTED, make_call(make_gemm(list_gemm_keywords(row)), leading))
    except WorkbenchError as error:
        return build_query(LISTED, make_unclear_call(row.meaning.problem, str(error)))
