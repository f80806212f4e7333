"""Runs code-server on scratch folders."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
import zipfile
from contextlib import contextmanager, suppress

import psutil

from devtools.environment import EXTENSION

PATIENCE_SECONDS = int(os.environ.get("SAARTHI_EDITOR_PATIENCE", "60"))
NOT_INHERITED = ("XDG_", "VSCODE_", "PIP_FIND_LINKS")
SETTINGS = {
    "chat.disableAIFeatures": False,
    # A tooltip that opens under the resting pointer covers what is to be clicked next.
    "editor.hover.enabled": "off",
    "workbench.hover.delay": 3_600_000,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.colorTheme": "Dark Modern",
    # A page takes the focus a moment after it shows, which would close the palette of a test that is already on.
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


def eventually(probe, seconds=PATIENCE_SECONDS):
    """For what no event announces: a file, a process or the editor's API."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, "The awaited state never came."
        time.sleep(0.05)
    return found


def write_json(path, value):
    """Replaces the file in one step, so that no watcher sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name("draft.tmp")
    draft.write_text(value if isinstance(value, str) else json.dumps(value, indent=2))
    draft.replace(path)


def _without_saarthi():
    """The PATH of a user who has only the extension."""
    return os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("saarthi-mcp", path=folder))


def pack_driver(target):
    with zipfile.ZipFile(target, "w") as archive:
        for file in (EXTENSION / "test/driver").iterdir():
            archive.write(file, f"extension/{file.name}")
    return target


class CodeServer:
    def __init__(self, program, root, python=None):
        self.program, self.root = program.resolve(), root
        self.home, self.project, self.data = root / "home", root / "atelier", root / "data"
        self.global_file = root / "saarthi-home/mcp_settings.json"
        self.project_file = self.project / ".saarthi/mcp.json"
        self.driver_socket = root / "driver"
        for folder in (self.home, self.project):
            folder.mkdir()
        (self.project / "notes.txt").write_text("")
        write_json(self.data / "User/settings.json", SETTINGS)
        self._machine_settings = {"remote.autoForwardPorts": False} | ({"saarthi.python": python} if python else {})
        self.configure({})

    def configure(self, settings):
        write_json(self.data / "Machine/settings.json", self._machine_settings | settings)

    @contextmanager
    def running(self, extensions, *options, path=None):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
        environment = inherited | {
            # Its own Node.js comes first: under an older one no extension activates.
            "PATH": os.pathsep.join(
                map(str, [self.program.parent, self.home / ".local/bin", path or _without_saarthi()])
            ),
            "HOME": str(self.home),
            "SAARTHI_HOME": str(self.global_file.parent),
            "DRIVER_SOCKET": str(self.driver_socket),
            "EXTENSIONS_GALLERY": "{}",
            # Keeps a login shell from replacing PATH.
            "VSCODE_CLI": "1",
        }
        command = [self.program, "--user-data-dir", self.data, "--extensions-dir", self.root / "extensions"]
        installing = [word for each in extensions for word in ("--install-extension", each)]
        subprocess.run([*command, *installing], env=environment, check=True)
        command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", *options]
        command += ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
        log = self.root / "code-server.log"
        with log.open("w") as output:
            self.process = psutil.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True)
        try:
            address = eventually(lambda: re.search(r"listening on (http://[\d.:]+)", log.read_text()))[1]
            self.url = f"{address}/?folder={self.project}"
            yield self
        finally:
            descendants = self.process.children(recursive=True)
            os.killpg(self.process.pid, signal.SIGKILL)
            for process in descendants:
                with suppress(psutil.Error):
                    process.kill()
            self.process.wait()

    def only_process(self, ending):
        """The one descendant whose command line ends with these words, once any other has gone."""
        return self._only(lambda line: line.endswith(ending))

    def extension_host(self):
        return self._only(lambda line: "--type=extensionHost" in line)

    def _only(self, fits):
        return eventually(lambda: found[0] if len(found := self._processes(fits)) == 1 else None)

    def _processes(self, fits):
        found = []
        for process in self.process.children(recursive=True):
            with suppress(psutil.Error):
                if fits(" ".join(process.cmdline())):
                    found.append(process)
        return found
