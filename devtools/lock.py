"""Pins every Python dependency with its hashes, for all platforms."""

from devtools.environment import REQUIREMENTS, VENV, program, run

SOURCES = {
    "runtime": ["pyproject.toml"],
    "semantic": ["pyproject.toml", "--extra", "semantic", "--constraints", "requirements/runtime.txt"],
    "development": ["--group", "dev", "--constraints", "requirements/semantic.txt"],
    "git-server": ["requirements/git-server.in"],
    "registry-schema": ["requirements/registry-schema.in", "--no-deps"],
    "bench-servers": ["requirements/bench-servers.in"],
    "peers": ["requirements/peers.in"],
}
OPTIONS = ("--quiet", "--universal", "--python-version=3.11", "--generate-hashes", "--no-header", "--no-annotate")

if __name__ == "__main__":
    for name, source in SOURCES.items():
        run(program(VENV, "uv"), "pip", "compile", *OPTIONS, *source, "--output-file", REQUIREMENTS / f"{name}.txt")
