"""Commands about trust, remembered answers, secrets and sign-in."""

import asyncio
import getpass
import json
import sys
import threading
import webbrowser
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from saarthi_mcp.cli.invocation import Invocation
from saarthi_mcp.cli.terminal import ask, indented, interactive, say, table, unbuffered_line, warn
from saarthi_mcp.config.format.models import SandboxConfig
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.state.sandbox_words import NO_SANDBOX, sandbox_summary
from saarthi_mcp.host.views import Identity, SignInCheck
from saarthi_mcp.wire import Json

_IDENTITY_NAMES = {
    "clientMetadata": "Client metadata URL",
    "registration": "Automatic registration",
    "ownClient": "Your own client",
}


async def trust(run: Invocation) -> bool:
    options, folder = run.options, str(run.host.workspace.first_folder)
    if options.list:
        run.report(await run.request("listTrust"), _trust_lines)
    elif options.revoke:
        result = await run.request("revokeTrust", server=options.name, folder=None if options.name else folder)
        run.report(result, f"{options.name or folder} is no longer trusted.")
    else:
        return await _give_trust(run, folder)
    return True


async def _give_trust(run: Invocation, folder: str) -> bool:
    options, show = run.options, warn if run.options.json else say
    if (project := run.host.resolution.sources[0].saved).fault:
        raise SaarthiError("invalidConfig", f"Mend the file first: {project.describe(project.fault)}")
    if options.name:
        names = [options.name]
    else:
        servers = (await run.request("listServers"))["servers"]
        names = [each["name"] for each in servers if each["trust"] != "trusted"]
    prompts = [await run.request("describeTrust", server=name) for name in names]
    if options.name and not prompts[0]["folder"]:
        run.report({}, f'"{options.name}" is a global entry, which is always trusted.')
        if options.sandbox is not None:
            warn('Its sandbox is unchanged. Set "sandbox" in its entry.')
        return options.sandbox is None
    for prompt in prompts:
        show(f"{prompt['server']}\n{indented(_as_chosen(run, prompt))}\n")
    subject = f"all of {folder}, later changes included" if options.folder else ", ".join(names)
    local = [name for name in names if run.host.definition(name).config.transport == "stdio"]
    if options.sandbox and local:
        subject += (
            ", in a sandbox" if local == names and not options.folder else f", with {', '.join(local)} in a sandbox"
        )
    elif options.sandbox is False and local:
        subject += ", without the sandbox that you chose"
    elif any(each.get("sandbox") == "offered" for each in prompts):
        show("With --sandbox, a local server reads only the system and the project, and changes none of your files.")
    if subject and not await run.confirmed(f"Trust {subject}?"):
        return False
    for prompt in prompts:
        sandbox = options.sandbox if prompt["server"] in local else None
        await run.request("trust", server=prompt["server"], digest=prompt["digest"], sandbox=sandbox)
    if options.folder:
        await run.request("trust", folder=folder)
    run.report({}, f"Trusted {subject}." if subject else "Nothing waits for trust.")
    return True


def _as_chosen(run: Invocation, prompt: Json) -> str:
    """The prompt tells of the sandbox that the server has now, which a flag is about to change."""
    off, on = f"Sandbox: {NO_SANDBOX}", f"Sandbox: it {sandbox_summary(SandboxConfig())}"
    has_own = run.host.definition(prompt["server"]).config.sandbox
    if run.options.sandbox is None or has_own:
        return prompt["text"]
    old, new = (off, on) if run.options.sandbox else (on, off)
    return "\n".join(new if line == old else line for line in prompt["text"].split("\n"))


def _trust_lines(result: Json) -> list[str]:
    rows = [
        (
            each["folder"],
            "the whole folder" if each["whole"] else ", ".join(each["servers"]),
            f"in a sandbox: {', '.join(each['sandboxed'])}" if "sandboxed" in each else "",
        )
        for each in result["folders"]
    ]
    return table(rows) or ["Nothing is trusted yet."]


async def approvals(run: Invocation) -> bool:
    def lines(result: Json) -> list[str]:
        rows = [
            [
                *(each[key] for key in ("id", "server", "tool", "scope")),
                f"inside {each['inside']}" if "inside" in each else each.get("project", ""),
            ]
            for each in result["approvals"]
        ]
        return table(rows) or ["No answers are remembered."]

    if run.options.revoke:
        result = await run.request("revokeApproval", id=run.options.revoke)
        run.report(result, f"The answer is forgotten. {result.get('outcome', {}).get('text', '')}".rstrip())
    else:
        run.report(await run.request("listApprovals"), lines)
    return True


def read_secret(name: str, *, one_line: bool = False) -> str:
    if interactive():
        return getpass.getpass(f"Value of {name}: ")
    data = unbuffered_line() if one_line else sys.stdin.buffer.read()
    try:
        return data.decode(json.detect_encoding(data)).removesuffix("\n").removesuffix("\r")
    except UnicodeDecodeError as error:
        raise SaarthiError("invalidArguments", "The value is not UTF-8 text. Encode it, as with base64.") from error


async def secret(run: Invocation) -> bool:
    options = run.options
    if options.action == "list":
        run.report(await run.request("listSecrets"), lambda result: result["secrets"] or ["The vault is empty."])
    elif options.action == "remove":
        run.report(await run.request("removeSecret", name=options.name), f"Removed {options.name}.")
    else:
        await _set_secret(run, options.name)
    return True


async def _set_secret(run: Invocation, name: str) -> None:
    check = await run.request("checkSecretName", name=name)
    if "fault" in check:
        raise SaarthiError("invalidArguments", check["fault"])
    if check["exists"]:
        users = f" It is used by {', '.join(check['usedBy'])}." if check["usedBy"] else ""
        warn(f"note: This replaces the value that {name} has in the vault.{users}")
    result = await run.request("setSecret", name=name, value=read_secret(name))
    key = "the OS keyring" if run.host.vault.key_in_keyring else "an owner-only file"
    run.report(result, f"Stored {name}, encrypted with a key in {key}. Use it as ${{secret:{name}}}.")


async def login(run: Invocation) -> bool:
    options, name = run.options, run.options.server
    subject = _server_or_url(run) if options.check else {"server": name}
    check: SignInCheck = await run.request("checkSignIn", **subject)
    if options.check:
        run.report(check, _check_lines)
        return True
    proposed = [each["scope"] for each in check["scopes"]]
    scopes = [scope for scope in dict.fromkeys([*proposed, *options.scope]) if scope not in options.drop_scope]
    pasting: list[asyncio.Task[None]] = []

    async def open_url(url: str) -> None:
        # With --json, stdout holds nothing but the result.
        (warn if options.json else say)(f"Sign in to {name} at this link:\n{url}")
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        pasting.append(asyncio.create_task(_take_pasted_address(run, name)))

    with_browser = replace(run, caller=replace(run.host.user, open_url=open_url))
    result = await with_browser.request("login", server=name, scopes=scopes)
    for warning in result["warnings"]:
        warn(f"warning: {warning}")
    summary = f"Signed in to {name}."
    if "expiresAt" in result:
        expiry = datetime.fromtimestamp(result["expiresAt"])
        summary += f" It cannot be refreshed, and expires at {expiry:%Y-%m-%d %H:%M}."
    run.report(result, summary)
    return True


async def _take_pasted_address(run: Invocation, name: str) -> None:
    question = "If the browser cannot reach this machine, paste the address that it ends on:"
    while (address := await ask(question)) is not None:
        try:
            await run.request("finishLogin", server=name, url=address)
            return
        except SaarthiError as error:
            if name not in run.host.sign_in_service.in_progress:
                return
            warn(error.message)


def _check_lines(check: SignInCheck) -> Iterator[str]:
    yield check["summary"]
    sections = {
        "Ways to identify": [_identity_line(each) for each in check["identities"]],
        "Scopes": [f"{each['scope']}, from {each['source']}" for each in check["scopes"]],
        "Saarthi will by itself": check["automatic"],
    }
    for title, items in sections.items():
        if items:
            yield f"\n{title}:"
            yield from (indented(item, "  ") for item in items)
    if "clientSearch" in check:
        yield f"\nTo get a client id of your own, search the web for:\n  {check['clientSearch']['query']}"


def _identity_line(identity: Identity) -> str:
    name = _IDENTITY_NAMES[identity["way"]]
    if identity["recommended"]:
        name += " (recommended)"
    return f"{name}: {identity['detail']}"


async def logout(run: Invocation) -> bool:
    if not run.options.json:
        warn("Signing out...")
    result = await run.request("logout", connection=run.options.connection, **_server_or_url(run))
    run.report(result, result["message"])
    for warning in result["warnings"]:
        warn(f"warning: {warning}")
    return True


def _server_or_url(run: Invocation) -> dict[str, str]:
    given = run.options.server
    return {"url" if "://" in given and given not in run.host.definitions else "server": given}
