"""Tells what kind of text was pasted, and completes the servers in it."""

import re
from collections.abc import Mapping
from itertools import pairwise

from saarthi_mcp.config.agents.loose import as_dict, as_list
from saarthi_mcp.config.documents.snippets import without_fence
from saarthi_mcp.config.pasting.command_lines import read_command_line
from saarthi_mcp.config.pasting.draft import Draft, DraftServer
from saarthi_mcp.config.pasting.json_text import read_json
from saarthi_mcp.config.values.commands import program_name
from saarthi_mcp.config.values.secret_spotting import secrets_to_mask
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.wire import Json

_JSON = re.compile(r'\s*(?:[{\[]|//|/\*|"[^"\n]*"\s*:)')
# As in "Add this to your config:".
_LEAD_IN = re.compile(r"\A\s*[A-Z][a-z]+ [^\n\"{]*:[ \t\r]*\n")
_HEADING = re.compile(r"\A(?:\s*#.*\n)++")
_REPOSITORY = re.compile(r"https://(?:www\.)?(?:github\.com|gitlab\.com|npmjs\.com/package|pypi\.org/project)/(?!api/)")
_TOML_OR_YAML = re.compile(r"^[ \t]*(?:\[mcp_servers\b|(?:mcpServers|extensions):[ \t\r]*$)", re.MULTILINE)
_ADDRESS = re.compile(r"\w+://\S+")
_BARE_ADDRESS = re.compile(
    r"(?:(?P<local>localhost|127\.0\.0\.1):\d+|(?:[\w-]+\.){1,9}[a-z]{2,9}(?=.*/(?:mcp|sse)\b))\S*"
)
_LAUNCHER = re.compile(r"npx|bunx?|pnpm|yarn|npm|node|deno|uvx?|pipx|py|python[\d.]*|docker|podman|java|dotnet|cmd")
_NOT_THE_SERVER = re.compile(r"[-<$].*|/c|run|exec|dlx|x|tool|mcp-remote|[A-Z_]+(?:=.*)?")
_FLAGS_WITH_A_VALUE = ("--from", "--with", "--python", "--directory", "--name", "--mount", "--network", "-v", "-p")
_SAYS_NOTHING = {"mcp", "server", "www", "api", "index", "main", "cli", "dist", "build", "src", "bin"}


def read_pasted(text: str) -> Draft:
    """Takes JSON, an address, a command line, or another agent's command to add a server."""
    text = _LEAD_IN.sub("", without_fence(text))
    if _TOML_OR_YAML.search(text):
        raise SaarthiError(
            "invalidConfig", "This is TOML or YAML. Paste the JSON form, or save it and import the file."
        )
    commented = _HEADING.sub(lambda lines: re.sub(r"(?m)^([ \t]*)#", r"\1//", lines[0]), text)
    if _JSON.match(_HEADING.sub("", text)):
        return read_json(commented)
    address = re.sub(r"^<(\w+://[^<>]+)>$", r"\1", text.strip())
    if _REPOSITORY.match(address):
        message = "This is a server's web page. Paste the JSON or the command that the page gives."
        raise SaarthiError("invalidArguments", message)
    if bare := _BARE_ADDRESS.fullmatch(address):
        address = ("http://" if bare["local"] else "https://") + address
    return Draft([DraftServer("", {"url": address})]) if _ADDRESS.fullmatch(address) else read_command_line(text)


def complete(draft: Draft, name: str | None, env: Mapping[str, str], headers: Mapping[str, str]) -> None:
    """Adds what was typed beside the text, and names a server that has no name."""
    server, *others = draft.servers
    if others and (name or env or headers):
        message = f"The text has {len(draft.servers)} servers. Change their names, variables and headers in it."
        raise SaarthiError("invalidArguments", message)
    if (env and is_remote(server.config)) or (headers and not is_remote(server.config)):
        raise SaarthiError("invalidArguments", "Environment variables go with a command, and headers with a URL.")
    for key, values in (("env", env), ("headers", headers)):
        if values:
            server.config[key] = {**as_dict(server.config.get(key)), **values}
    own_name = "" if server.name.startswith("<") else server.name
    server.name = name or own_name or suggested_name(server.config)


def is_remote(config: Json) -> bool:
    return "command" not in config and "command" not in as_dict(config.get("transport"))


def suggested_name(config: Json) -> str:
    """After the host, the package or the program."""
    secrets = set(secrets_to_mask(config))
    words = [str(each) for each in (config.get("url") or config.get("command", ""), *as_list(config.get("args")))]
    candidates = (
        word
        for before, word in pairwise(["", *words])
        if before not in _FLAGS_WITH_A_VALUE and word not in secrets
        if not (_LAUNCHER.fullmatch(program_name(word)) or _NOT_THE_SERVER.fullmatch(word))
    )
    source = next(candidates, "")
    if address := re.match(r"\w+://(?:[^/]*@)?([^/:?]*)", source):
        parts = [] if address[1].replace(".", "").isdigit() else address[1].split(".")[:-1]
    else:
        parts = re.split(r"[/\\]", re.sub(r"(?<=\w)(?:@|==|:(?![/\\])).*|\.\w{1,3}$", "", source))
    for part in reversed(parts):
        if kept := [each for each in re.findall(r"[a-z0-9]+", part.lower()) if each not in _SAYS_NOTHING]:
            return "-".join(kept)
    return "server"
