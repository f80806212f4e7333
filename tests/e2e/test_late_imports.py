"""What each front end leaves unimported, so that it starts quickly."""

import json
import sys
from pathlib import Path

from saarthi_mcp.protocol import lookup
from tests.support.meaning import UMBRELLA, everyday_server
from tests.support.world import Editor, mock

RECORDING = """
import json, pathlib, sys
from saarthi_mcp.__main__ import main
record, status = pathlib.Path(sys.argv.pop(1)), main()
record.write_text(json.dumps([name.removeprefix("saarthi_mcp.") for name in sys.modules]))
sys.exit(status)
"""
NEEDED_BY_NONE = {
    *(f"cli.{name}" for name in ("access", "agents", "approving", "check", "editing")),
    *(f"protocol.{name}" for name in ("methods", "access", "config", "agents")),
    "config.pasting.command_lines",
    "host.connecting.operations",
    *("huggingface_hub", "numpy", "onnxruntime", "tokenizers"),
    "keyring",
    "ruamel.yaml",
    "tomlkit",
}


def recorded(world, *words):
    return ["-c", RECORDING, str(world.root / "modules.json"), *words]


def imported(world):
    return set(json.loads((world.root / "modules.json").read_text()))


def test_the_language_server_lists_tools_without_what_calls_and_edits_need(world):
    with Editor([sys.executable, *recorded(world, "serve")], world.env) as editor:
        editor.initialize([world.project])
        editor.rpc("listTools")
    heavy = {"mcp", "jsonschema", "urllib.request", "config.agents.table", "host.serving.calls", "host.manage.editing"}
    assert imported(world) & (NEEDED_BY_NONE | heavy) == set()


def test_a_call_imports_no_other_command(world):
    world.configure(a=mock(options={"many": 1}))
    world.cli(*recorded(world, "call", "a", "t0", "path=x"), program=sys.executable)
    heavy = {"mcp", "mcp_types", "pygls", "cli.gateway", "protocol.servers", "config.agents.table"}
    assert imported(world) & (NEEDED_BY_NONE | heavy) == set()


def test_a_search_by_meaning_leaves_the_model_to_its_own_process(world, model_folder):
    world.configure({"searchByMeaning": True, "searchModel": str(model_folder)}, home=everyday_server())
    assert "get_forecast" in world.cli(*recorded(world, "find-tools", UMBRELLA), program=sys.executable).stdout
    assert imported(world) & NEEDED_BY_NONE == set()


def test_the_gateway_imports_no_command_and_no_method(world):
    world.cli(*recorded(world, "gateway"), program=sys.executable)
    assert imported(world) & (NEEDED_BY_NONE | {"pygls", "cli.using", "protocol.servers", "protocol.tools"}) == set()


def test_every_group_of_methods_can_be_found():
    modules = Path(lookup.__file__).parent.glob("*.py")
    assert {each.stem for each in modules if "\n@method\n" in each.read_text(encoding="utf-8")} == set(lookup.GROUPS)
