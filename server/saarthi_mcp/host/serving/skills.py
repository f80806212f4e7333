"""The Skills extension. A skill's file is fetched only when it is asked for, and given out only if it is as listed."""

from collections.abc import AsyncIterator
from typing import Any

from saarthi_mcp.connections.failure import CodedError
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog.skill_manifests import MAIN_FILE, Manifest, read_manifest
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.serving import calls
from saarthi_mcp.host.serving.skill_views import Skill, SkillFile, SkillList
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.limits import ITEMS_PER_LIST
from saarthi_mcp.messages.spec import METHOD_NOT_FOUND


async def list_skills(host: Host, server: str, caller: Caller) -> SkillList:
    manifests = [read_manifest(entry) async for entry in _entries(host, server, caller)]
    skills: list[Skill] = [
        {"uri": each.uri, "frontmatter": host.masker.distinctive.value(each.frontmatter), "files": list(each.files)}
        for each in manifests
        if each
    ]
    return {"skills": skills, "invalid": len(manifests) - len(skills)}


async def read_skill(
    host: Host, server: str, uri: str, path: str | None, revision: str | None, caller: Caller
) -> SkillFile:
    """The `revision` that came with SKILL.md ties the other files to it, so that two versions are never mixed."""
    path, subject = path or MAIN_FILE, f'The skill {uri} of "{server}"'
    if path != MAIN_FILE and revision is None:
        raise SaarthiError("invalidArguments", f'Read {MAIN_FILE} first, and pass on the "revision" that it gives.')
    manifest = await _manifest(host, server, uri, caller)
    if not manifest.files:
        raise SaarthiError("denied", f"{subject} is generated, and cannot be verified. Read it as a resource instead.")
    if revision not in (None, manifest.revision):
        raise SaarthiError("conflict", f"{subject} has changed since it was read. Read its {MAIN_FILE} again.")
    if path not in manifest.files:
        raise SaarthiError("invalidArguments", f'{subject} lists no file "{path}". Choose one of its "files".')
    address = manifest.files[path].uri
    contents = (await calls.request(host, server, "resources/read", {"uri": address}, caller)).get("contents")
    items = contents if isinstance(contents, list) else []
    content = next((each for each in items if isinstance(each, dict) and each.get("uri") == address), {})
    if mismatch := manifest.mismatch(path, content):
        advice = "It was not used. Try again, as the skill may have just changed, or tell the server's author."
        raise SaarthiError("serverError", f"{subject} has a {path} that is not as listed: {mismatch}. {advice}")
    return {"content": content, "revision": manifest.revision, "files": list(manifest.files)}


async def _manifest(host: Host, server: str, uri: str, caller: Caller) -> Manifest:
    try:
        entry = (await calls.request(host, server, "skills/get", {"uri": uri}, caller)).get("skill")
    except CodedError as error:
        if error.code != METHOD_NOT_FOUND:
            raise
        entry = None
    # Some servers only list.
    entry = entry or await _listed_entry(host, server, uri, caller)
    if (manifest := read_manifest(entry)) is None or manifest.uri != uri:
        raise SaarthiError("serverError", f'"{server}" has no valid manifest for {uri}. Tell its author.')
    return manifest


async def _listed_entry(host: Host, server: str, uri: str, caller: Caller) -> Any:
    async for entry in _entries(host, server, caller):
        if isinstance(entry, dict) and entry.get("uri") == uri:
            return entry
    raise SaarthiError("invalidArguments", f'"{server}" has no skill {uri}. List its skills to see which it has.')


async def _entries(host: Host, server: str, caller: Caller) -> AsyncIterator[Any]:
    cursors, params, count = set[str](), {}, 0
    while True:
        page = await calls.request(host, server, "skills/list", params, caller)
        entries, cursor = page.get("skills"), page.get("nextCursor")
        if not isinstance(entries, list):
            raise SaarthiError("serverError", f'The "skills" of "{server}" are not a list. Tell its author.')
        # An empty page counts, or a list of them would never end.
        if (count := count + (len(entries) or 1)) > ITEMS_PER_LIST:
            message = f'"{server}" lists more than the limit of {ITEMS_PER_LIST:,} skills. Read one by its address.'
            raise SaarthiError("tooLarge", message)
        for entry in entries:
            yield entry
        if not (cursor and isinstance(cursor, str)) or cursor in cursors:
            return
        cursors.add(cursor)
        params = {"cursor": cursor}
