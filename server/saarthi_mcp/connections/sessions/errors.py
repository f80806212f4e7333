"""Says why a request got an error, or no answer."""

from saarthi_mcp.connections.calls import CAP_IN_TIMEOUTS, Call, Clock
from saarthi_mcp.connections.failure import Dismissed, Failure
from saarthi_mcp.connections.link import Link
from saarthi_mcp.connections.log import ServerLog
from saarthi_mcp.connections.replies import OWN_ERROR, error_text
from saarthi_mcp.connections.sessions.visits import required_links
from saarthi_mcp.messages.jsonrpc import PeerGone, RpcError
from saarthi_mcp.messages.spec import URL_ELICITATION_REQUIRED

LONGEST = 4000


def explain(error: RpcError, link: Link, log: ServerLog) -> Failure:
    data = error.data if isinstance(error.data, dict) else {}
    if OWN_ERROR in data:
        message = log.clean(error.message, LONGEST)
        return Failure("request", message, kind="tooLarge" if data[OWN_ERROR] == "tooLarge" else "serverError")
    if isinstance(error, PeerGone):
        cut = Failure("connection", "The connection was cut before the answer came. The request may have run.")
        cause = link.ended.result() if link.ended.done() else cut
        doubt = " The request may have run." if isinstance(cause, Dismissed) else ""
        return Failure(cause.step, cause.message + doubt, kind=cause.kind, transient=True)
    message = f"The server answered with error {error.code}: {said(error, log)}"
    if error.code == URL_ELICITATION_REQUIRED and (links := required_links(data)):
        message += f" Visit {' '.join(each['url'] for each in links)} and try again."
    return Failure("request", message, kind="serverError", code=error.code, data=error.data)


def said(error: RpcError, log: ServerLog) -> str:
    return log.clean(error_text(error), LONGEST)


def timed_out(call: Call, clock: Clock, stray_error: str | None) -> Failure:
    if clock.reached_cap:
        cause = f"The call ran for {CAP_IN_TIMEOUTS} times its timeout of {call.seconds:g} s"
    else:
        cause = f"The server gave no answer or progress for {call.seconds:g} s"
    said = "" if stray_error is None else f"The server sent an error for no request: {stray_error}\n"
    message = f'{said}{cause}, so it was cancelled. Raise "timeout" if it needs longer.'
    return Failure("request", message, kind="timeout")
