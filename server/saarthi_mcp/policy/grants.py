"""What the user has agreed to, as it is stored outside any project."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Remember = Literal["session", "project", "forever"]
Kept = Remember | Literal["folder"]


class Record(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)


class FolderTrust(Record):
    whole: bool = False
    # Each entry's fields as the user accepted them, with a stand-in for each text that holds a secret.
    entries: dict[str, dict[str, Any]] = {}
    # By entry: the digest of the text that each stand-in stands for.
    concealed: dict[str, dict[str, str]] = {}
    # Digests of a vault secret's name with a command or origin that may receive it.
    secrets: list[str] = []
    # The entries that are trusted only in a sandbox.
    sandboxed: list[str] = []


class Approval(Record):
    # A digest of the entry's file, name and launch fields.
    identity: str
    server: str
    tool: str
    scope: Remember
    project: str | None = None


class FolderApproval(Approval):
    """A yes to the calls whose paths are all inside one folder."""

    inside: str
    # The arguments that held paths.
    arguments: list[str]


class Subject(Record):
    """One tool as it was asked about. With it any process can keep the answer, whatever project it has open."""

    server: str
    tool: str
    identity: str
    place: str
    project: str
    pin: dict[str, Any]
    # A digest of the look, with the project's path left out.
    outline: str
    # What "Always allow inside this folder" would keep.
    in_folder: FolderApproval | None = None


class Grants(Record):
    folders: dict[str, FolderTrust] = {}
    approvals: list[Approval] = []
    # Apart, as the first release would take one among the others for a yes to every call.
    folder_approvals: list[FolderApproval] = []
    # Digests of a profile, a project entry's identity and a tool that the user allowed there.
    profile_allows: list[str] = []
    # Session answers live in their own processes. By entry identity and tool, or "*": how often they were ended.
    session_ends: dict[str, dict[str, int]] = {}

    def times_ended(self, approval: Approval) -> int:
        ends = self.session_ends.get(approval.identity, {})
        return ends.get(approval.tool, 0) + ends.get("*", 0)


class Pins(Record):
    """Each tool that is allowed by name, as it looked then: by entry, then by tool.

    One that had a secret in it is masked, and has the `digest` of the original.
    """

    tools: dict[str, dict[str, dict[str, Any]]] = {}
    # A server may describe a tool differently in each project. By entry, tool and project: the outline last accepted.
    outlines: dict[str, dict[str, dict[str, str]]] = {}
