import pytest

import workbench as wb
from tests.support.configs import parsed


def times(*cells, mark="\t"):
    rows = "".join(f"E{n}{mark}{cell}\n" for n, cell in enumerate(cells))
    return parsed(f"engine_name{mark}time_ms\n{rows}").table()["time_ms"].to_list()


@pytest.mark.parametrize("mark", ["\t", ";", "|"])
@pytest.mark.parametrize("cells", [("1,500", "900.5"), ("1,500", "900"), ("1.500", "900,5"), ("1,500", "0,5", "0.5")])
def test_a_mark_that_may_group_thousands_is_refused(cells, mark):
    with pytest.raises(wb.WorkbenchError, match=r"line 2.*decimals or thousands"):
        times(*cells, mark=mark)


@pytest.mark.parametrize("cells", [("1,500", "0,25"), ("1.500", "0.25"), ("1.500", "2.500")])
def test_the_column_settles_it(cells):
    assert times(*cells)[0] == 1.5


@pytest.mark.parametrize("mark", [",", ";", "\t"])
@pytest.mark.parametrize("heading", ["max|err|", "|a|b|c|d|", "x;y"])
def test_a_heading_may_hold_another_separator(heading, mark):
    heading = heading.replace(mark, "")
    text = f"engine_name{mark}time_ms{mark}{heading}\nA{mark}2{mark}0\n"
    assert parsed(text).table().select("engine_name", "time_ms").rows() == [("A", 2.0)]
