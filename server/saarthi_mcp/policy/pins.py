"""How a tool looked when it was allowed. A secret that the server repeats there is not kept."""

import json
from pathlib import Path

from saarthi_mcp.config.values.secret_spotting import known_tokens
from saarthi_mcp.masking import Masker
from saarthi_mcp.wire import Json, digest, encode


def look_of(tool: Json) -> Json:
    return {"description": tool.get("description"), "inputSchema": tool.get("inputSchema")}


def pin_of(tool: Json, masker: Masker) -> Json:
    return concealed(look_of(tool), masker)


def outline_of(tool: Json, project: Path, masker: Masker) -> str:
    """The same for looks that differ only in a secret or in the path of their project."""
    look = json.dumps(masker.distinctive.value(look_of(tool)), sort_keys=True)
    return digest(look.split(json.dumps(str(project))[1:-1]))


def concealed(pin: Json, masker: Masker) -> Json:
    """A pin may have been made before a secret in it was known."""
    shown = masked_look(pin, masker)
    return pin if shown == look_of(pin) else {**shown, "digest": pin.get("digest") or digest(pin)}


def masked_look(tool: Json, masker: Masker) -> Json:
    look, tokens = masker.distinctive.value(look_of(tool)), Masker()
    tokens.learn(known_tokens(encode(look).decode()))
    return tokens.value(look)


def is_unchanged(pin: Json, tool: Json, masker: Masker) -> bool:
    """A new value of the secret is no change to the tool."""
    look = look_of(tool)
    if "digest" not in pin:
        return pin == look
    return pin["digest"] == digest(look) or look_of(pin) == masker.distinctive.value(look)
