"""Methods about the skills that servers publish."""

from dataclasses import replace

from saarthi_mcp.host.serving import skills
from saarthi_mcp.host.serving.skill_views import SkillFile, SkillList
from saarthi_mcp.host.views import Origin
from saarthi_mcp.protocol.table import Request, ServerParams, method


class SkillsParams(ServerParams):
    profile: str | None = None


@method
async def list_skills(request: Request, params: SkillsParams) -> SkillList:
    """A server's [skills](skills.md), without fetching any of their files. `invalid` counts those left out."""
    return await skills.list_skills(request.host, params.server, replace(request.caller, profile=params.profile))


class ReadSkillParams(SkillsParams):
    uri: str
    file: str | None = None
    revision: str | None = None
    origin: Origin = "agent"


@method
async def read_skill(request: Request, params: ReadSkillParams) -> SkillFile:
    """A skill's `SKILL.md`, or with the `revision` that came with that, another `file` of it. One that differs from the
    server's manifest is refused.
    """
    caller = replace(request.caller, origin=params.origin, profile=params.profile)
    return await skills.read_skill(request.host, params.server, params.uri, params.file, params.revision, caller)
