"""What is wrong with an entry's sandbox. Any of it that could leave the server less confined is an error."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from saarthi_mcp.config.checks.requirements import folder_list_problems
from saarthi_mcp.config.checks.shape import meant_key, wrong_type
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import SandboxConfig, ServerConfig, keys_of
from saarthi_mcp.config.problems import Fix, Problem, lost_restriction, problem
from saarthi_mcp.config.values.launch import local_path
from saarthi_mcp.config.values.sandbox import find_bubblewrap, why_no_sandbox
from saarthi_mcp.config.values.variables import NAME, Variables
from saarthi_mcp.jsonc.tree import Node

HOST = re.compile(r"(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:.]+\])(?::(\d{1,5}))?", re.ASCII | re.IGNORECASE)


def sandbox_problems(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    if config.sandbox is None:
        return
    sandbox = entry.at("sandbox")
    if config.transport != "stdio":
        message = 'A remote server has no process here to put in a sandbox. Limit its tools with "require" instead.'
        yield lost_restriction("ignored-field", sandbox.label, message, entry.removing('Remove "sandbox"', "sandbox"))
    for name, node in sandbox.members().items():
        if name in ("read", "write"):
            yield from folder_list_problems(entry, node)
        elif name == "network":
            yield from _network_problems(entry, node)
        elif name == "env":
            message = 'List only the names of variables here. Give values in the entry\'s own "env".'
            wrong = (each for each in node.children if not re.fullmatch(NAME, each.value))
            yield from (problem("wrong-value", each, message) for each in wrong)
        elif not name.startswith("//"):
            meant = meant_key(name, set(keys_of(SandboxConfig)) - sandbox.value.keys())
            fix = Fix(f'Change to "{meant}"', [entry.editor.replace(node.label, meant)]) if meant else None
            message = f'A sandbox has no "{name}". It takes "read", "write", "network" and "env".'
            yield lost_restriction("unknown-key", node.label, message, fix)
    for index, text in enumerate(config.sandbox.write):
        if ".saarthi" in re.split(r"[/\\]", text.lower()):
            message = "A server never writes in .saarthi, where it could change its own rules. Use another folder."
            yield problem("wrong-value", sandbox.nearest("write", index), message)


def _network_problems(entry: Entry, network: Node) -> Iterator[Problem]:
    if not isinstance(network.value, bool | list):
        is_host = isinstance(network.value, str) and "." in network.value
        yield wrong_type(entry.editor, network, "list_type" if is_host else "bool_type", "network")
        return
    for item in network.children:
        if not is_host_name(text := str(item.value)) or not isinstance(item.value, str):
            meant = re.split(r"[/?#]", text.rpartition("://")[2])[0]
            is_mended = meant != text and "://" in text and is_host_name(meant)
            fix = Fix(f'Change to "{meant}"', [entry.editor.replace(item, meant)]) if is_mended else None
            message = 'Write a host, such as "api.example.com", "*.example.com" or "localhost:5432".'
            yield problem("wrong-value", item, message, fix)


def is_host_name(text: str) -> bool:
    try:
        # It raises for a port that is too high, and for brackets around anything but an IPv6 address.
        return bool(HOST.fullmatch(text)) and urlsplit(f"//{text}").port != 0
    except ValueError:
        return False


def problems_on_machine(entry: Entry, sandbox: SandboxConfig, variables: Variables) -> Iterator[Problem]:
    if find_bubblewrap(variables.environment) is None:
        yield problem("no-sandbox", entry.at("sandbox").label, why_no_sandbox())
        return
    for key, texts in (("read", sandbox.read), ("write", sandbox.write)):
        for index, text in enumerate(texts):
            path, at = local_path(text, variables), entry.at("sandbox", key, index)
            real = Path(os.path.realpath(path))
            projects = [each for each in (variables.project_dir, variables.task_dir) if path.is_relative_to(each)]
            # The repository, or the server itself, may have made the link.
            if projects and not any(real.is_relative_to(os.path.realpath(each)) for each in projects):
                message = f"{path} is a link out of the project, to {real}. If you mean that place, name it."
                yield problem("path-not-found", at, message)
            elif not real.exists():
                message = f"{path} does not exist, so the sandbox cannot open it. Create it, or name its folder."
                yield problem("path-not-found", at, message, severity="error" if key == "write" else "warning")
