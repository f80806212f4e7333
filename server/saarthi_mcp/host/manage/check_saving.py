"""Adds a call to a file of checks."""

import json
import re
from pathlib import Path

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.saved_checks.judging import text_of
from saarthi_mcp.config.saved_checks.project_dir import as_written
from saarthi_mcp.config.saved_checks.reading import CheckFile, WrittenCheck, read_checks
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.config.values.secret_spotting import known_tokens
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog.arguments import require_sendable
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage.editing import location_for, new_file_mode, require_saved
from saarthi_mcp.host.reloading import writes
from saarthi_mcp.host.views import PastCall
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import apply_edits
from saarthi_mcp.storage.files import locked, replace_file
from saarthi_mcp.storage.paths import checks_folder
from saarthi_mcp.wire import Json, well_formed

_NEW_FILE = '{\n  "checks": [\n  ]\n}\n'
_LONGEST_TEXT, _LONGEST_STRUCTURE = 200, 2_000
_MOST_LINES = 20
_HAS_CONTENT = re.compile(r"\w\w")
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


@writes
def save_call(
    host: Host, server: str, tool: str, arguments: Json, result: Json, name: str | None = None
) -> tuple[CheckFile, WrittenCheck]:
    """It goes to the project, if one is open, and expects the result that it had."""
    definition = host.definition(server)
    require_sendable(arguments)
    if _holds_secret(host, arguments):
        message = (
            "The arguments hold a secret, and checks are meant to be committed. "
            "Make it a default argument of the tool, and leave it out of the call."
        )
        raise SaarthiError("invalidArguments", message)
    is_project = bool(definition.location.folder or host.workspace.folders)
    config = location_for(host, "project" if is_project else "global", definition.location.folder)
    check = {
        "name": name or tool,
        "server": server,
        "tool": tool,
        "arguments": as_written(arguments, config.folder),
        "expect": _expectation(host, result, config.folder),
    }
    return add_check(host, config, check)


def save_past_call(host: Host, call_id: str, name: str | None = None) -> tuple[CheckFile, WrittenCheck]:
    """The history keeps no results, so it expects only that the call ends as it did."""
    call = next((each for each in host.recorder.calls() if each.get("id") == call_id), None)
    if call is None or "kind" in call or call.get("own"):
        raise SaarthiError("invalidArguments", "The history has no such call of a server's tool. Refresh it.")
    if call["outcome"] not in ("ok", "toolError"):
        message = "That call got no result, so there is nothing to expect. Run it again, and save its result."
        raise SaarthiError("invalidArguments", message)
    arguments = _given_arguments(call)
    return save_call(host, call["server"], call["tool"], arguments, {"isError": call["outcome"] != "ok"}, name)


def add_check(host: Host, config: Location, check: Json) -> tuple[CheckFile, WrittenCheck]:
    """To the server's file beside that config. A check that is there already is not added again."""
    location = file_for(config, check["server"])
    require_saved(host, location)
    with locked(host.paths, location.path):
        stored = read_text_file(location.path)
        file = read_checks(location, stored.text if stored.text.strip() else _NEW_FILE)
        if file.fault:
            raise SaarthiError("invalidConfig", f"Mend this first. {file.describe(file.fault)}")
        if same := next((each for each in file.checks if _but_name(each.node.value) == _but_name(check)), None):
            return file, same
        assert file.document.root
        edits = Editor(file.document).change(file.document.root.nearest("checks"), add=[check])
        file = read_checks(location, apply_edits(file.document.text, edits))
        if file.fault:
            raise SaarthiError("tooLarge", f"{location.path} was left as it is. {file.fault.message}")
        replace_file(location.path, stored.encode(file.document.text), new_file_mode(location))
    return file, file.checks[-1]


def _given_arguments(call: PastCall) -> Json:
    """Without the defaults, which the config adds again."""
    if any(not path or path[0] not in call["defaulted"] for path in call.get("inexact", ())):
        message = "The history has masked or shortened some of these arguments. Run it again, and save its result."
        raise SaarthiError("invalidArguments", message)
    return {key: value for key, value in call["arguments"].items() if key not in call["defaulted"]}


def _expectation(host: Host, result: Json, folder: Path | None) -> Json:
    """A start for the user to edit. It leaves out what is secret, or true only on this machine."""

    def is_fit(value: object) -> bool:
        is_local = folder is not None and json.dumps(str(folder))[1:-1] in json.dumps(value)
        return not is_local and not _holds_secret(host, value) and well_formed(value) == value

    failed, structured, text = bool(result.get("isError")), result.get("structuredContent"), text_of(result).strip()
    if not failed and structured and len(json.dumps(structured)) <= _LONGEST_STRUCTURE and is_fit(structured):
        return {"structured": structured}
    # Not a line that only opens something, such as JSON's first.
    lines = (line.strip().rstrip(",") for line in text.splitlines()[:_MOST_LINES] if _HAS_CONTENT.search(line))
    choices = [*([text] if len(text) <= _LONGEST_TEXT else []), *(line for line in lines if line[-1] not in "{[")]
    if wanted := next((each[:_LONGEST_TEXT] for each in choices if each and is_fit(each)), None):
        return {**({"isError": True} if failed else {}), "contains": wanted}
    return {"isError": failed}


def _holds_secret(host: Host, value: object) -> bool:
    return host.masker.distinctive.value(value) != value or bool(known_tokens(json.dumps(value)))


def _but_name(check: object) -> str:
    kept = {key: value for key, value in check.items() if key != "name"} if isinstance(check, dict) else None
    return json.dumps(kept, sort_keys=True)


def file_for(config: Location, server: str) -> Location:
    stem = re.sub(r"[^\w-]+", "-", server).strip("-")[:60] or "server"
    name = f"{stem}-checks.json" if _RESERVED_ON_WINDOWS.fullmatch(stem) else f"{stem}.json"
    return Location(checks_folder(config.path) / name, config.folder)
