"""A Windows Python with Saarthi installed, on Linux. Wine runs it."""

import os
import platform
import select
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from filelock import FileLock

from devtools.environment import DOWNLOADS, REQUIREMENTS, ROOT, TOOLS, VENV, once, program, run

DEBIAN_PACKAGES = "wine wine64 binutils-mingw-w64-x86-64"
_WINE = "/usr/lib/wine/wine64"
_WINESERVER = "/usr/lib/wine/wineserver"
_ASSEMBLER = "x86_64-w64-mingw32-as"
_LINKER = "x86_64-w64-mingw32-ld"

# Python 3.12 crashes Wine 8.
_PYTHON_VERSION = "3.11"
_NODE_VERSION = "20"
_PROGRAMS = DOWNLOADS / f"windows-python-{_PYTHON_VERSION}-node-{_NODE_VERSION}"
_WINDOWS_VENV = TOOLS / "windows"
_TEST_PACKAGES = ("pip", "pytest", "pytest-timeout", "pytest-xdist", "hypothesis", "trustme")


class WineCrashed(Exception):
    """Wine's own server has died, which leaves every Windows program waiting for ever."""


def _relay(process: subprocess.Popen[Any], until_gone: subprocess.Popen[bytes]) -> None:
    assert process.stdout
    assert until_gone.stdout
    while process.stdout in select.select([process.stdout, until_gone.stdout], [], [])[0]:
        if not (output := os.read(process.stdout.fileno(), 65536)):
            return
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()
    raise WineCrashed


class Wine:
    """One Wine prefix, which is a Windows machine of its own, with its own drive C, registry and processes."""

    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix
        self.environment = {
            **os.environ,
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            # Wine would otherwise offer to download .NET and a browser, add menu entries, and debug a crash.
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=d;winedbg.exe=d",
            "WINEPATH": f"{_windows_path(_PROGRAMS)};{_windows_path(_PROGRAMS / 'Library/bin')}",
        }
        # Without bytecode, each of the many processes would compile its imports again.
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def run(self, *command: str | Path) -> None:
        """Python under Wine cannot start with a file or a terminal as a standard stream, so it gets pipes."""
        words = [_windows_path(word) if isinstance(word, Path) else word for word in command]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with (
            subprocess.Popen([_WINESERVER, "--wait"], env=self.environment, stdout=subprocess.PIPE) as until_gone,
            subprocess.Popen([_WINE, *words], env=self.environment, cwd=ROOT, **pipes) as process,
        ):
            try:
                _relay(process, until_gone)
            except WineCrashed:
                process.kill()
                raise
            finally:
                until_gone.kill()
        if process.returncode:
            sys.exit(f"Failed under Wine: {' '.join(words)}")

    def python(self, *arguments: str | Path) -> None:
        self.run(_WINDOWS_VENV / "Scripts/python.exe", *arguments)

    def boot(self) -> None:
        self.prefix.mkdir()
        # Wine's services keep the streams of the process that starts them, so these must not be pipes.
        nothing = subprocess.DEVNULL
        for command in (
            [_WINESERVER, "--persistent"],
            [_WINE, "wineboot", "--init"],
            [_WINE, "winecfg", "-v", "win10"],
        ):
            subprocess.run(command, env=self.environment, check=True, stdin=nothing, stdout=nothing, stderr=nothing)
        _add_random_numbers(self.prefix / "drive_c/windows/system32")

    def shut_down(self) -> None:
        """Ends the processes of this prefix, and no others."""
        subprocess.run([_WINESERVER, "--kill"], env=self.environment, check=False)
        subprocess.run([_WINESERVER, "--wait"], env=self.environment, check=False)
        # After a crash, no server is left to end them.
        for each in psutil.process_iter(["environ"]):
            if (each.info["environ"] or {}).get("WINEPREFIX") == str(self.prefix):
                with suppress(psutil.NoSuchProcess):
                    each.kill()


@contextmanager
def windows_machine() -> Iterator[Wine]:
    """Each run gets a new machine, so that nothing is left over in its registry or its Credential Manager."""
    _require_programs()
    _download_python_and_node()
    with TemporaryDirectory(prefix="saarthi-wine-") as scratch:
        wine = Wine(Path(scratch, "prefix"))
        try:
            wine.boot()
            _install_dependencies(wine)
            _install_saarthi(wine, Path(scratch, "wheel"))
            yield wine
        finally:
            wine.shut_down()


def _windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def _require_programs() -> None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        sys.exit("The Windows tests need Windows, or Wine on Linux with an x86-64 processor.")
    if not all(map(shutil.which, (_WINE, _WINESERVER, _ASSEMBLER, _LINKER))):
        sys.exit(f"The Windows tests need Wine. Get it with: apt-get install --no-install-recommends {DEBIAN_PACKAGES}")


def _download_python_and_node() -> None:
    def download() -> None:
        if not shutil.which("micromamba"):
            sys.exit("The Windows tests need micromamba on PATH, to download Python and Node.js for Windows.")
        print("Downloading Python and Node.js for Windows ...", flush=True)
        shutil.rmtree(_PROGRAMS, ignore_errors=True)
        options = ("--yes", "--quiet", "--platform", "win-64", "--channel", "conda-forge")
        run("micromamba", "create", *options, "-p", _PROGRAMS, f"python={_PYTHON_VERSION}", f"nodejs={_NODE_VERSION}")
        # micromamba puts pip where Linux has it, and Wine cannot tell that folder from "Lib".
        shutil.rmtree(_PROGRAMS / "lib")

    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    stamp = _PROGRAMS / "downloaded.stamp"
    # Other checkouts share the folder.
    with FileLock(DOWNLOADS / "windows.lock"):
        if not stamp.exists():
            download()
            stamp.touch()


def _add_random_numbers(system_folder: Path) -> None:
    """Wheels built with Rust call ProcessPrng, which Wine 8 lacks. This library forwards it to an older function."""
    with TemporaryDirectory() as scratch:
        exports, empty_object = Path(scratch, "exports.def"), Path(scratch, "empty.o")
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        run(_ASSEMBLER, "-o", empty_object, os.devnull)
        run(_LINKER, "--shared", "-e", "0", "-o", system_folder / "bcryptprimitives.dll", empty_object, exports)


def _install_dependencies(wine: Wine) -> None:
    runtime, development = REQUIREMENTS / "runtime.txt", REQUIREMENTS / "development.txt"

    def install() -> None:
        print("Installing the dependencies for Windows ...", flush=True)
        shutil.rmtree(_WINDOWS_VENV, ignore_errors=True)
        wine.run(_PROGRAMS / "python.exe", "-m", "venv", "--without-pip", _WINDOWS_VENV)
        for_windows = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", _PYTHON_VERSION)
        where = ("--only-binary", ":all:", "--target", _WINDOWS_VENV / "Lib/site-packages")
        what = ("--requirements", runtime, "--constraints", development, *_TEST_PACKAGES)
        run(program(VENV, "uv"), "pip", "install", "--quiet", *for_windows, *where, *what)

    once(_WINDOWS_VENV / "dependencies.stamp", [runtime, development, Path(__file__)], install)


def _install_saarthi(wine: Wine, wheel_folder: Path) -> None:
    """From a wheel and by pip, as users do, which also makes saarthi-mcp.exe."""
    run(program(VENV, "uv"), "build", "--quiet", "--wheel", "--out-dir", wheel_folder)
    (wheel,) = wheel_folder.glob("*.whl")
    options = ("--quiet", "--no-deps", "--no-index", "--force-reinstall", "--no-compile", "--no-warn-script-location")
    wine.python("-m", "pip", "--isolated", "install", "--disable-pip-version-check", *options, wheel)
