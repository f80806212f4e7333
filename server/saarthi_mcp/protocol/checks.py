"""Methods about saved checks."""

from contextlib import aclosing
from typing import Self

from pydantic import model_validator
from typing_extensions import TypedDict

from saarthi_mcp.host.inspection.status import text_range
from saarthi_mcp.host.verifying import listing
from saarthi_mcp.host.verifying.views import CheckResult, SavedCheckFile
from saarthi_mcp.host.views import Range
from saarthi_mcp.protocol.editor_words import worded_for
from saarthi_mcp.protocol.table import NoParams, Params, Request, method, path_of
from saarthi_mcp.wire import Json


class CheckList(TypedDict):
    files: list[SavedCheckFile]


@method
async def list_checks(request: Request, params: NoParams) -> CheckList:
    """The saved checks of the projects, and then the global ones. `saarthi/didChange` also follows a change to them."""
    return {"files": [listing.describe_file(request.host, each) for each in listing.check_files(request.host)]}


class RunChecksParams(Params):
    file: str
    names: list[str] | None = None
    run_id: str | None = None


class CheckResults(TypedDict):
    results: list[CheckResult]


@method
async def run_checks(request: Request, params: RunChecksParams) -> CheckResults:
    """Runs the checks of one `file`, or those with these `names`, in its order. They count as the user's own calls, so
    send this only when the user asks for it. With a `runId`, `saarthi/didRunCheck` tells each result as it comes.
    """
    from saarthi_mcp.host.verifying import running

    host, results = request.host, list[CheckResult]()
    file = listing.check_file(host, path_of(params.file))
    async with aclosing(running.run_checks(host, file, params.names, request.caller)) as outcomes:
        async for result in outcomes:
            for failure in result["failures"] if result["status"] == "error" else ():
                failure["message"] = worded_for(host, failure["message"])
            results.append(result)
            if params.run_id is not None:
                request.front_end.notify("saarthi/didRunCheck", {"runId": params.run_id, "result": result})
    return {"results": results}


class SaveCheckParams(Params):
    name: str | None = None
    server: str | None = None
    tool: str | None = None
    arguments: Json = {}
    result: Json = {}
    call_id: str | None = None

    @model_validator(mode="after")
    def _names_a_call(self) -> Self:
        if self.call_id is None and None in (self.server, self.tool):
            raise ValueError("give server and tool, or callId")
        return self


class CheckPlace(TypedDict):
    uri: str
    range: Range


@method
async def save_check(request: Request, params: SaveCheckParams) -> CheckPlace:
    """Saves a call as a check: one with the `result` to expect, or the one with this `callId` in the history."""
    from saarthi_mcp.host.manage import check_saving

    if params.server is None or params.tool is None:
        file, check = check_saving.save_past_call(request.host, params.call_id or "", params.name)
    else:
        call = params.server, params.tool, params.arguments, params.result
        file, check = check_saving.save_call(request.host, *call, params.name)
    expectation = check.node.nearest("expect")
    return {"uri": file.location.path.as_uri(), "range": text_range(file, expectation.start, expectation.end)}
