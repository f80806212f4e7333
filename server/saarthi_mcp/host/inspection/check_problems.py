"""What is wrong in a file of checks, given the servers and what they last listed."""

from collections.abc import Iterator
from itertools import islice

from saarthi_mcp.config.checks.secrets import stray_secrets
from saarthi_mcp.config.nearest import nearest
from saarthi_mcp.config.problems import Fix, Problem, problem
from saarthi_mcp.config.saved_checks.models import Check
from saarthi_mcp.config.saved_checks.project_dir import with_project_dir
from saarthi_mcp.config.saved_checks.reading import CheckFile
from saarthi_mcp.host.catalog.arguments import mismatches
from saarthi_mcp.host.catalog.offers import listed_tools
from saarthi_mcp.host.host import Host
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.tree import Node

_MOST_PROBLEMS = 100


def problems_in_text(file: CheckFile) -> list[Problem]:
    problems = [*file.problems, *(each for written in file.checks for each in written.problems)]
    secrets = stray_secrets(file.document.text, problems) if file.location.folder else ()
    return [*problems, *islice(secrets, _MOST_PROBLEMS)]


def problems_with_servers(host: Host, file: CheckFile) -> Iterator[Problem]:
    editor = Editor(file.document)
    found = (_against_server(host, file, editor, each.check, each.node) for each in file.checks if each.check)
    return islice((each for problems in found for each in problems), _MOST_PROBLEMS)


def _against_server(host: Host, file: CheckFile, editor: Editor, check: Check, node: Node) -> Iterator[Problem]:
    def unknown(code: str, key: str, message: str, known: list[str]) -> Problem:
        at = node.nearest(key)
        if meant := nearest(at.value, known, cutoff=0.6):
            fix = Fix(f'Change to "{meant}"', [editor.replace(at, meant)])
            return problem(code, at, f'{message} Did you mean "{meant}"?', fix)
        return problem(code, at, message)

    if check.server not in host.definitions:
        yield unknown("unknown-server", "server", f'There is no server "{check.server}".', list(host.definitions))
        return
    tools = listed_tools(host, check.server)
    if tools and check.tool not in tools:
        yield unknown("unknown-tool", "tool", f'"{check.server}" has no tool "{check.tool}".', list(tools))
    elif tools and not check.expect.is_error:
        rules = host.permissions.rules(host.definitions[check.server])
        arguments = with_project_dir(check.arguments, file.location.folder or host.workspace.first_folder)
        may_lack = bool(rules.default_arguments(check.tool))
        for path, message in mismatches(tools[check.tool]["inputSchema"], arguments, partial=may_lack):
            at = node.nearest("arguments", *path) if path else (node.find("arguments") or node.nearest("tool")).label
            yield problem("invalid-arguments", at, f"The arguments do not fit the tool's schema. {message}")
