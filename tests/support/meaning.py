"""The real model of search by meaning, and the process that runs it."""

import shutil

import psutil
from filelock import FileLock

from saarthi_mcp.config.format.models import DEFAULT_SEARCH_MODEL
from tests.support.world import World, mock

# It shares no word with any of the tools.
UMBRELLA = "Am I going to need an umbrella?"
EVERYDAY_TOOLS = {
    "send_mail": "Sends an email to a recipient.",
    "get_forecast": "Gives the weather forecast for a city: rain, wind and temperature.",
    "convert_currency": "Converts an amount of money at today's exchange rate.",
    "delete_file": "Removes a file from the disk.",
}


def definitions(descriptions):
    return [
        {"name": name, "description": text, "inputSchema": {"type": "object"}} for name, text in descriptions.items()
    ]


def everyday_server(**fields):
    return mock(options={"many": 0, "tools": definitions(EVERYDAY_TOOLS)}, **fields)


def downloaded_model(root):
    """The default model's folder. Saarthi downloads it from the hub for the first caller with this root."""
    with FileLock(f"{root}.lock"):
        if not (root / "done").exists():
            shutil.rmtree(root, ignore_errors=True)
            root.mkdir()
            with World(root) as world:
                world.cli("meaning", "on")
            (root / "done").touch()
    return root / "home/saarthi/state/search-1" / DEFAULT_SEARCH_MODEL.replace("/", "--")


def embedders_of(pid):
    return [each for each in psutil.Process(pid).children() if "saarthi_mcp.embedder" in _command_line(each)]


def embedder_of(editor):
    (only,) = embedders_of(editor.process.pid)
    return only


def _command_line(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []
