"""An SDK server that reports progress, waits to be cancelled and asks questions.

Its arguments are the transport, "stdio" or "http", and the one protocol version that it speaks. Over HTTP it prints
its port.
"""

import json
import os
import socket
import sys
from collections import defaultdict

import anyio
import mcp_types as types
import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.runner import serve_loop
from mcp.server.stdio import stdio_server
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.responses import PlainTextResponse

TRANSPORT, VERSION = sys.argv[1:]
MODERN = VERSION in MODERN_PROTOCOL_VERSIONS
COLOUR = {"type": "object", "properties": {"colour": {"type": "string", "title": "Colour"}}}

server = MCPServer("talking", log_level="CRITICAL")
tool = server.tool(structured_output=False)
released, cancelled = defaultdict(anyio.Event), defaultdict(anyio.Event)


@tool
async def work(context: Context, job: str) -> str:
    """Report progress, and wait to be released or cancelled."""
    try:
        await context.report_progress(1, 4, f"{job} has begun")
        await released[job].wait()
    except anyio.get_cancelled_exc_class():
        cancelled[job].set()
        raise
    await context.report_progress(3, 4, f"{job} is nearly done")
    return f"{job} is done"


@tool
async def release(job: str) -> str:
    """Let a job finish."""
    released[job].set()
    return "released"


@tool
async def await_cancellation(job: str) -> str:
    """Answer once a job has been cancelled."""
    await cancelled[job].wait()
    return f"{job} was cancelled"


@tool
async def ask(context: Context, job: str, link: bool = False) -> str | types.InputRequiredResult:
    """Ask for a colour and then, with `link`, for a visit. Give back the answers."""
    questions = [types.ElicitRequestFormParams(message=f"Which colour for {job}?", requested_schema=COLOUR)]
    if link:
        visit = {"message": f"Pay for {job}.", "url": "https://talking.test/pay"}
        questions.append(types.ElicitRequestURLParams(**visit, **({} if MODERN else {"elicitation_id": job})))
    answers = json.loads(context.request_state or "[]")
    answers += [each.model_dump(exclude_none=True) for each in (context.input_responses or {}).values()]
    for question in questions[len(answers) :]:
        if MODERN:
            wanted = {"next": types.ElicitRequest(params=question)}
            return types.InputRequiredResult(input_requests=wanted, request_state=json.dumps(answers))
        answers.append((await put(context, question)).model_dump(exclude_none=True))
    await context.report_progress(1, 1, f"{job} is answered")
    return json.dumps(answers)


@tool
def crash() -> str:
    """End the process."""
    os._exit(1)


def put(context, question):
    session, call = context.session, context.request_context.request_id
    if isinstance(question, types.ElicitRequestFormParams):
        return session.elicit_form(question.message, question.requested_schema, call)
    return session.elicit_url(question.message, question.url, question.elicitation_id, call)


async def serve_older_stdio():
    async with stdio_server() as streams:
        await serve_loop(server._lowlevel_server, *streams, lifespan_state={})


def serve_http():
    both_generations = server.streamable_http_app()

    async def app(scope, receive, send):
        version = dict(scope.get("headers", ())).get(b"mcp-protocol-version", VERSION.encode())
        answer = both_generations if version.decode() == VERSION else PlainTextResponse("Unsupported version", 400)
        await answer(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])


if TRANSPORT == "http":
    serve_http()
elif MODERN:
    server.run()
else:
    anyio.run(serve_older_stdio)
