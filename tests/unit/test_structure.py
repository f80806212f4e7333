"""Rules of the design that import-linter cannot see."""

import dataclasses
import re
from pathlib import Path

import pytest

import saarthi_mcp
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.policy.grants import Grants

SOURCE = Path(saarthi_mcp.__file__).parent


def files_with(pattern):
    paths = (path for path in SOURCE.rglob("*.py") if re.search(pattern, path.read_text(encoding="utf-8")))
    return {path.relative_to(SOURCE).as_posix() for path in paths}


@pytest.mark.parametrize("package", ["host", "config"])
def test_at_most_ten_modules_lie_loose(package):
    assert 0 < len(list((SOURCE / package).glob("*.py"))) <= 10


def test_operations_declare_their_reloads():
    assert files_with(r"\.reload\(") == {"host/host.py", "host/reloading.py"}


def test_only_connections_reaches_into_a_live_server():
    assert {name.partition("/")[0] for name in files_with(r"\.live\b")} == {"connections"}


def test_a_resolution_keeps_what_it_was_made_from(tmp_path):
    workspace, environment, vault = Workspace([tmp_path]), {"NAME": "old"}, {"KEY": "old"}
    resolution = Resolution([], workspace, environment, vault, Grants())
    environment["NAME"] = vault["KEY"] = "new"
    workspace.folders.insert(0, tmp_path / "other")
    for each in (resolution, resolution.afresh()):
        assert each.variables(None).expand("${env:NAME} ${secret:KEY} ${projectDir}") == f"old old {tmp_path}"
    with pytest.raises(dataclasses.FrozenInstanceError):
        resolution.vault_fault = "locked"
