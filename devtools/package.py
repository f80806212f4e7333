"""Builds the VS Code extension, with the backend's wheel and locked requirements inside."""

import shutil
from pathlib import Path

from devtools.environment import EXTENSION, REQUIREMENTS, ROOT, VENV, npm, prepare_node, program, run


def build_extension(target: Path = ROOT / "dist/saarthi-mcp.vsix") -> Path:
    bundled = EXTENSION / "bundled"
    for stale in (bundled, EXTENSION / "dist"):
        shutil.rmtree(stale, ignore_errors=True)
    run(program(VENV, "uv"), "build", "--quiet", "--wheel", "--no-create-gitignore", "--out-dir", bundled)
    shutil.copy(REQUIREMENTS / "runtime.txt", bundled)
    prepare_node(EXTENSION)
    npm("run", "--silent", "build")
    target.parent.mkdir(parents=True, exist_ok=True)
    options = ("--no-dependencies", "--allow-missing-repository", "--skip-license")
    npm("exec", "--no", "--", "vsce", "package", *options, "--out", target)
    return target


if __name__ == "__main__":
    print(f"Install it with: code --install-extension {build_extension()}")
