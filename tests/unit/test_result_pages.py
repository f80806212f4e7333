"""A page has to pass the agents' own limits, or they cut it again."""

import re

import pytest

from saarthi_mcp.gateway.long_results import LongResults
from tests.support.world import text_of


@pytest.mark.parametrize("unit", ["x", "\n", "1\r\n", "漢", "a😀", "\ud800"], ids=ascii)
@pytest.mark.parametrize("count", [1_999, 2_000, 13_334, 30_000, 70_000])
def test_pages_stay_within_every_limit_and_add_up_to_the_text(unit, count):
    results, read = LongResults(), ""
    page = text_of(results.cut({"content": [{"type": "text", "text": unit * count}]}, "<{}>"))
    while True:
        assert len(page) <= 30_000
        assert len(page.encode(errors="replace")) <= 40_000
        assert len(page.split("\n")) <= 2_000
        if not (note := re.search(r"\n\n\[Cut at .*<(.+)>\.\]$", page)):
            break
        read += page[: note.start()]
        page = results.page(note[1], "<{}>")
    assert read + page == unit * count
