"""Methods for seeing the messages between Saarthi and its servers."""

from saarthi_mcp.host.inspection import traffic
from saarthi_mcp.protocol.table import Done, NoParams, Request, method


@method
async def follow_traffic(request: Request, params: NoParams) -> Done:
    """Sends `saarthi/didSeeTraffic` until it is cancelled: first with the rows that are kept, and then with those that
    are new or have changed. For the extension rows are kept from the start, and otherwise from the first such request.
    """
    await traffic.follow_traffic(
        request.host, lambda rows: request.front_end.notify("saarthi/didSeeTraffic", {"rows": rows})
    )
    return {}


@method
async def clear_traffic(request: Request, params: NoParams) -> Done:
    """Forgets all rows but the requests that wait for their answer."""
    traffic.clear_traffic(request.host)
    return {}
