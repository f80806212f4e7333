"""Writes what is generated from the Python source. With --check, only fails if a file is out of date."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from devtools.environment import EXTENSION, ROOT, npm, prepare_node
from saarthi_mcp.config.format.schema import config_schema
from saarthi_mcp.config.saved_checks.models import checks_schema
from saarthi_mcp.protocol.schema import protocol_schema
from saarthi_mcp.wire import Json

_REFERENCE = ROOT / "docs/protocol.md"
_GENERATED_FROM_HERE = "<!-- The rest of this page is written by `python3 dev.py generate`. -->\n"
_TABLES = {
    "Requests": "Requests",
    "ServerRequests": "Requests from the server",
    "ServerNotifications": "Notifications from the server",
}


def typescript_types(schema: Json) -> str:
    prepare_node(EXTENSION)
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "schema.json"), Path(folder, "protocol.gen.ts")
        source.write_text(json.dumps(schema), encoding="utf-8")
        npm("run", "--silent", "generate", "--", source, output)
        return output.read_text(encoding="utf-8")


def reference(schema: Json) -> Iterator[str]:
    definitions: Json = schema["$defs"]
    linked: set[str] = set()

    def shape(part: Json, *, spell_out: bool = False) -> str:
        if name := part.get("$ref", "").rpartition("/")[2]:
            if spell_out:
                return shape(definitions[name])
            linked.add(name)
            return name
        if "properties" in part:
            required = part.get("required", ())
            fields = (
                f"{key}{'' if key in required else '?'}: {shape(each)}" for key, each in part["properties"].items()
            )
            return "{" + ", ".join(fields) + "}"
        if "anyOf" in part:
            return " | ".join(map(shape, part["anyOf"]))
        if choices := part.get("enum") or ([part["const"]] if "const" in part else None):
            return " | ".join(map(json.dumps, choices))
        if isinstance(values := part.get("additionalProperties"), dict):
            return f"{{[name]: {shape(values)}}}"
        return f"[{shape(part['items'])}]" if "items" in part else part.get("type", "any")

    def row(name: str, *codes: str, description: str) -> str:
        return (
            "| "
            + " | ".join(
                cell.replace("|", "\\|")
                for cell in (*(f"`{each}`" for each in (name, *codes)), " ".join(description.split()))
            )
            + " |"
        )

    for table, title in _TABLES.items():
        messages = schema["properties"][table]["properties"]
        parts = list(next(iter(messages.values()))["properties"])
        yield f"\n## {title}\n\n| Method | {' | '.join(map(str.title, parts))} | Meaning |"
        yield "|" + "---|" * (len(parts) + 2)
        for name, message in messages.items():
            shapes = [shape(each, spell_out=True) for each in message["properties"].values()]
            notes = (
                definitions.get(each.get("$ref", "").rpartition("/")[2], {}).get("description", "")
                for each in message["properties"].values()
            )
            yield row(name, *shapes, description=" ".join([message["description"], *notes]))
    yield "\n## Types\n\n| Type | Shape | Notes |\n|---|---|---|"
    linked.add("InitializationOptions")
    rows: dict[str, str] = {}
    while name := min(linked - rows.keys(), default=None):
        rows[name] = row(name, shape(definitions[name]), description=definitions[name].get("description", ""))
    yield from (rows[name] for name in sorted(rows))


def main() -> None:
    schema = protocol_schema()
    introduction = _REFERENCE.read_text(encoding="utf-8").partition(_GENERATED_FROM_HERE)[0]
    files = {
        ROOT / "docs/mcp.schema.json": json.dumps(config_schema(), indent=2) + "\n",
        ROOT / "docs/checks.schema.json": json.dumps(checks_schema(), indent=2) + "\n",
        _REFERENCE: introduction + _GENERATED_FROM_HERE + "\n".join(reference(schema)) + "\n",
        EXTENSION / "src/protocol.gen.ts": typescript_types(schema),
    }
    for path, text in files.items():
        if "--check" not in sys.argv:
            path.write_text(text, encoding="utf-8", newline="\n")
        elif path.read_text(encoding="utf-8") != text:
            sys.exit(f"{path.relative_to(ROOT)} is out of date. Run: python3 dev.py generate")


if __name__ == "__main__":
    main()
