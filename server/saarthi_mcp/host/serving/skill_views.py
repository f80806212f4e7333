"""Skills as front ends get them."""

from typing_extensions import TypedDict

from saarthi_mcp.wire import Json


class Skill(TypedDict):
    uri: str
    frontmatter: Json
    files: list[str]


class SkillList(TypedDict):
    skills: list[Skill]
    invalid: int


class SkillFile(TypedDict):
    """`content` is the item of the MCP result, with `text` or `blob`."""

    content: Json
    revision: str
    files: list[str]
