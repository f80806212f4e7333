"""An MCP server with one of everything that the extension draws."""

import io
import os
import struct
import wave
import zlib
from typing import Annotated, Literal

import anyio
import mcp_types as types
from mcp.server.mcpserver import Audio, Context, Image, MCPServer
from pydantic import BaseModel, Field

HOSTILE = "<img src=x onerror=alert(1)> [click](command:workbench.action.quit) $(bug)"
READ_ONLY = types.ToolAnnotations(read_only_hint=True)
COLOURS = {"blue": b"\x37\x94\xff", "green": b"\x38\x8a\x34", "orange": b"\xe8\x8a\x1a"}

server = MCPServer("studio")


def png(rows):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">2I5B", len(rows[0]) // 4, len(rows), 8, 6, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


@server.tool(annotations=READ_ONLY)
def draw_chart(
    values: Annotated[list[int], Field(description="The height of each bar.")],
    colour: Literal["blue", "green", "orange"] = "blue",
) -> Image:
    """Draw a bar chart as a PNG image."""
    bar, gap, height = (COLOURS[colour] + b"\xff") * 48, bytes(4 * 48), 110
    rows = [
        b"".join((bar if value * height >= level * max(values) else gap) + bytes(4 * 12) for value in values)
        for level in range(height, 0, -1)
    ]
    return Image(data=png(rows), format="png")


class Address(BaseModel):
    street: str
    tags: list[str] = []


@server.tool(annotations=READ_ONLY, structured_output=False)
def echo(
    context: Context,
    text: str,
    count: int = 3,
    loud: bool | None = None,
    address: Address | None = None,
    size: int | str | None = None,
    extra: dict | None = None,
):
    """Give back the arguments exactly as they arrived."""
    return context.request_context.params["arguments"]


@server.tool(annotations=READ_ONLY, structured_output=False)
def process_id() -> str:
    """Tell which process is answering."""
    return str(os.getpid())


@server.tool(annotations=READ_ONLY)
def serial_number() -> int:
    """Give a number that is too long for JavaScript."""
    return 1234567890123456789


@server.tool(structured_output=False)
def publish(title: str) -> str:
    """Publish a report for everyone to read."""
    return f"published {title}"


@server.tool(structured_output=False)
async def render(context: Context, knows_total: bool = True) -> str:
    """Report progress, then wait to be cancelled."""
    await context.report_progress(*((1, 2, "Halfway there") if knows_total else (1200, None, "Frames")))
    await anyio.sleep_forever()


@server.tool(structured_output=False)
def order_print(context: Context) -> str | types.InputRequiredResult:
    """Ask the user how to print."""
    if context.input_responses:
        return context.input_responses["form"].model_dump_json(exclude_none=True)
    fields = {
        "name": {"type": "string", "title": "Your name", "minLength": 2},
        "copies": {"type": "integer", "title": "Copies", "default": 2},
        "paper": {"type": "string", "title": "Paper", "oneOf": [{"const": "m", "title": "Matte"}]},
        "extras": {"type": "array", "title": "Extras", "items": {"type": "string", "enum": ["frame", "gift wrap"]}},
        "news": {"type": "array", "items": {"type": "string", "enum": ["offers"]}, "default": ["offers"]},
    }
    schema = {"type": "object", "properties": fields, "required": ["name"]}
    form = types.ElicitRequestFormParams(message="How should it be printed?", requested_schema=schema)
    return types.InputRequiredResult(input_requests={"form": types.ElicitRequest(params=form)})


@server.tool(structured_output=False)
def pay(context: Context) -> str | types.InputRequiredResult:
    """Send the user to a payment page."""
    if context.input_responses:
        return context.input_responses["link"].action
    link = types.ElicitRequestURLParams(message="Please pay.", url="https://studio.test/pay?next=a%26b%2B")
    return types.InputRequiredResult(input_requests={"link": types.ElicitRequest(params=link)})


@server.tool(description=HOSTILE, structured_output=False)
def sampler():
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(8000))
    link = types.ResourceLink(uri="studio://guide", name="Guide")
    # Not the host of `pay`: once it has opened an address, VS Code names that one in each dialog about its host.
    page = types.ResourceLink(uri="https://gallery.test/all?a=1%262", name="Gallery")
    return [f"{HOSTILE} (see https://gallery.test/a_(b).)", Audio(data=sound.getvalue(), format="wav"), link, page]


@server.tool(structured_output=False)
def export(megabytes: int):
    """Give a very large result."""
    if megabytes < 1:
        return types.CallToolResult(content=[types.TextContent(text="Too small.")], is_error=True)
    return "a line of twenty ch\n" * (megabytes * 50_000)


@server.resource("studio://guide", mime_type="text/markdown")
def guide() -> str:
    return "# Studio guide"


@server.resource("studio://palettes/{name}")
def palette(name: str) -> str:
    return f"the {name} palette"


@server.prompt()
def critique(subject: str) -> str:
    """Ask for a critique."""
    return f"Please critique {subject}."


@server.completion()
async def complete(ref, argument, context):
    return types.Completion(values=["autumn", "winter"])


if __name__ == "__main__":
    server.run()
