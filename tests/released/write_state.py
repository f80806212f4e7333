"""Has a release write its state, into tests/released/VERSION/stored.

Run it on Linux, with the right to make the folder WRITTEN_IN, which it removes again.
"""

import argparse
import shutil
import ssl
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import httpx2

from devtools.releases.records import RECORDS
from tests.released.surroundings import (
    NOTES,
    OTHER_SECRET,
    PROJECT_TOKEN,
    REMOTE_URL,
    VAULT_TOKEN,
    WRITTEN_IN,
    surround,
    use_keyring,
)
from tests.support.world import World

# The release makes the vault's key on first use. This has it draw one that nobody could take for a real key.
WITH_FAKE_KEY = """
from cryptography.fernet import Fernet
from saarthi_mcp.__main__ import main
Fernet.generate_key = lambda: b"fake-key-fake-key-fake-key-fake-key-fake-00="
raise SystemExit(main())
"""
USES_VAULT = {**NOTES, "env": {"API_TOKEN": "${secret:NOTES_TOKEN}"}}


@contextmanager
def machine(checkout):
    root = Path(WRITTEN_IN)
    root.mkdir()
    try:
        with World(root) as world:
            world.env["PYTHONPATH"] = str(checkout / "server")
            yield world
    finally:
        shutil.rmtree(root)


def keep(folder, destination):
    shutil.copytree(folder, destination, ignore=shutil.ignore_patterns("locks", "authority.pem"))


def store_secrets(world):
    world.cli("-c", WITH_FAKE_KEY, "secret", "set", "NOTES_TOKEN", stdin=VAULT_TOKEN, program=sys.executable)
    world.cli("secret", "set", "other.name", stdin=OTHER_SECRET)


def configure(world):
    world.configure(
        {"mode": "auto", "caFile": "~/authority.pem"},
        notes={**USES_VAULT, "alwaysAllow": ["read"]},
        other={**NOTES, "env": {"API_TOKEN": "${secret:other.name}"}, "lazy": True},
        remote={"url": REMOTE_URL, "lazy": True},
        work={"url": f"{REMOTE_URL}?tenant=fake-tenant", "oauth": {"connection": "work"}, "lazy": True},
    )
    world.configure_project(
        shop={**NOTES, "env": {"API_TOKEN": PROJECT_TOKEN}, "alwaysAllow": ["read"]},
        stranger=NOTES,
    )
    world.write(world.root / "library/.saarthi/mcp.json", {"mcpServers": {"books": USES_VAULT}})


def trust(world):
    world.cli("trust", "shop", "--yes")
    world.cli("trust", "--folder", "--yes", cwd=world.root / "library")
    world.cli("trust", "books", "--yes", cwd=world.root / "library")


def call_and_answer(editor):
    editor.call("notes", "read", {"title": "Grüße"})
    for server, tool, answer in (
        ("notes", "write", {"allow": True, "remember": "forever"}),
        ("notes", "erase", {"allow": True, "remember": "project"}),
        ("shop", "write", {"allow": True, "remember": "forever"}),
        ("notes", "share", {"allow": False}),
    ):
        editor.handlers["saarthi/approve"] = lambda _, answer=answer: answer
        editor.begin_call(server, tool, origin="agent")[1].exception()
    editor.rpc("saveProfile", name="review", servers={"shop": {"share": "allow"}})


def sign_in(editor, remote):
    certificates = ssl.create_default_context()
    remote.authority.configure_trust(certificates)
    numbers = count(1)
    fake_secrets = SimpleNamespace(token_hex=lambda _: f"fake-oauth-{next(numbers)}")
    with patch("tests.servers.oauth_server.secrets", fake_secrets):
        for number, name in enumerate(("remote", "work"), 1):
            _, reply = editor.begin("saarthi/login", {"server": name})
            opening = editor.received("window/showDocument", number)
            editor.respond(opening, {"success": True})
            page = httpx2.get(opening["params"]["uri"], proxy=remote.proxy, verify=certificates, trust_env=False)
            httpx2.get(page.headers["location"], trust_env=False, timeout=60)
            reply.result(60)


def write_state(world, destination):
    remote = surround(world)
    store_secrets(world)
    configure(world)
    trust(world)
    editor = world.editor()
    call_and_answer(editor)
    sign_in(editor, remote)
    editor.tools()
    listings = ("listSecrets", "listTrust", "listApprovals", "listSignIns", "history")
    world.write(world.root / "listed.json", {method: editor.rpc(method) for method in listings})
    issued = {"clients": remote.clients, "access": remote.access, "refreshes": remote.refreshes}
    world.write(world.root / "issued.json", issued)
    # The databases are whole files only once the server has ended.
    world.close()
    keep(world.root, destination)


def write_state_with_keyring(world, destination):
    surround(world)
    use_keyring(world)
    store_secrets(world)
    world.cli("add", "notes", "--env", "API_TOKEN=${secret:NOTES_TOKEN}", "--", NOTES["command"], *NOTES["args"])
    keep(world.root, destination)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.released.write_state", description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of the release")
    checkout = parser.parse_args().checkout.resolve()
    if not (checkout / "server/saarthi_mcp").is_dir():
        parser.error(f"{checkout} is not a checkout of Saarthi: it has no server/saarthi_mcp.")
    with machine(checkout) as world:
        folder = RECORDS / world.cli("--version").stdout.split()[-1] / "stored"
        if folder.exists():
            sys.exit(f"{folder} exists already. What a release wrote is never replaced.")
        write_state(world, folder / "everything")
    with machine(checkout) as world:
        write_state_with_keyring(world, folder / "keyring")
    print(f"Written to {folder}.")


if __name__ == "__main__":
    main()
