"""What the model reads, and how tools that it has not read are ranked."""

import pytest

from saarthi_mcp.embedder import texts
from saarthi_mcp.host.catalog.search import ToolIndex
from tests.support.meaning import EVERYDAY_TOOLS, definitions


@pytest.mark.parametrize(
    ("query", "read"),
    [
        ("Open /home/kim/a.b/report.pdf.", "Open a pdf file."),
        (r"Open C:\Users\kim\report.docx", "Open a docx file"),
        ("List ~/notes please", "List a directory please"),
        ("Fetch https://example.org/a.html", "Fetch https://example.org/a.html"),
    ],
)
def test_a_path_is_read_as_its_kind(query, read):
    assert texts.of_query(query) == [read]


def test_a_tool_is_read_without_the_usage_in_its_docstring():
    read = texts.of_tool("my-maps", "findNearby_places", "Finds\n  places.\n\n  Args:\n    radius: metres")
    assert read == ["my maps: find Nearby places", "my maps: find Nearby places. Finds places."]


def test_a_server_that_is_not_indexed_yet_is_found_by_its_words():
    late = definitions({"list_flights": "Lists flights.", "cancel_booking": "Cancels a booking."})
    index = ToolIndex([*(("home", each) for each in definitions(EVERYDAY_TOOLS)), *(("travel", each) for each in late)])
    assert index.search("flights", 10, {"home": dict.fromkeys(EVERYDAY_TOOLS, 50)}) == [len(EVERYDAY_TOOLS)]


def test_only_the_server_that_changed_is_read_again():
    def offered(**travel):
        servers = {"home": EVERYDAY_TOOLS, "travel": travel}
        return [(server, each) for server, tools in servers.items() for each in definitions(tools)]

    before = ToolIndex(offered(book="Books a flight."))
    assert before.search("flight", 10) == [len(EVERYDAY_TOOLS)]
    changed = offered(book="Books a hotel.", list_files="Lists the files of a trip.")
    after = ToolIndex(changed, before.words_by_server)
    assert after.words_by_server["home"] is before.words_by_server["home"]
    assert after.search("flight", 10) == []
    assert after.search("hotel", 10) == [len(EVERYDAY_TOOLS)]
    task = "list the files about the weather on my trip"
    assert after.search(task, 10) == ToolIndex(changed).search(task, 10) != []
