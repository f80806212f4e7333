"""Programs that nobody here wrote."""

import shutil
import subprocess
from functools import cache

from filelock import FileLock

from devtools.environment import ROOT, TOOLS, prepare_node, prepare_side_environment, program
from tests.support.programs import require_program

FOLDER = ROOT / "tests/third_party"


def _installing():
    TOOLS.mkdir(exist_ok=True)
    return FileLock(TOOLS / "install.lock")


def node_modules(folder):
    with _installing():
        prepare_node(folder)
    return folder / "node_modules"


def node_script(package):
    return str(node_modules(FOLDER) / "@modelcontextprotocol" / package / "dist/index.js")


def git_server():
    with _installing():
        return str(program(prepare_side_environment("git-server"), "mcp-server-git"))


@cache
def node_22():
    """The conformance suite needs it, and code-server brings one."""
    version = subprocess.check_output([shutil.which("node"), "--version"], text=True)
    major = int(version.removeprefix("v").partition(".")[0])
    if major >= 22:
        return shutil.which("node")
    return str(require_program("code-server").with_name("node"))


def registry_schema():
    with _installing():
        folder = prepare_side_environment("registry-schema")
    return next(folder.rglob("mcp_registry/v2025_12_11/server.schema.json"))
