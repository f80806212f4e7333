"""Builds the VS Code extension, with the backend's wheel and locked requirements inside."""

import os
import re
import shutil
from pathlib import Path

from devtools.environment import EXTENSION, REQUIREMENTS, ROOT, VENV, npm, prepare_node, program, run

PICTURES = ROOT / "docs/images"
_PICTURE = re.compile(r"^(!\[.*\])\(\.\./docs/images/(.+)\)\n\n", re.MULTILINE)


def details_page(pictures_url: str | None) -> str:
    """The README for the Extensions view, which shows a picture only from an https address, never from the .vsix."""
    readme = (EXTENSION / "README.md").read_text(encoding="utf-8")
    if not pictures_url:
        return _PICTURE.sub("", readme)
    return _PICTURE.sub(lambda found: f"{found[1]}({pictures_url.rstrip('/')}/{found[2]})\n\n", readme)


def build_extension(target: Path = ROOT / "dist/saarthi-mcp.vsix") -> Path:
    bundled = EXTENSION / "bundled"
    for stale in (bundled, EXTENSION / "dist"):
        shutil.rmtree(stale, ignore_errors=True)
    run(program(VENV, "uv"), "build", "--quiet", "--wheel", "--no-create-gitignore", "--out-dir", bundled)
    for name in ("runtime.txt", "semantic.txt"):
        shutil.copy(REQUIREMENTS / name, bundled)
    prepare_node(EXTENSION)
    npm("run", "--silent", "build")
    shutil.copytree(PICTURES, EXTENSION / "dist/images")
    (EXTENSION / "dist/README.md").write_text(details_page(os.environ.get("SAARTHI_PICTURES_URL")), encoding="utf-8")
    target.parent.mkdir(parents=True, exist_ok=True)
    options = ("--no-dependencies", "--allow-missing-repository", "--skip-license", "--readme-path", "dist/README.md")
    npm("exec", "--no", "--", "vsce", "package", *options, "--out", target)
    return target


if __name__ == "__main__":
    print(f"Install it with: code --install-extension {build_extension()}")
