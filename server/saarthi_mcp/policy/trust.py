"""Whether a project entry may run as it now stands."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from saarthi_mcp.config.entry import LAUNCH_FIELDS
from saarthi_mcp.config.format.models import OAuth, ServerConfig
from saarthi_mcp.config.values.urls import origin
from saarthi_mcp.policy.accepted import accepted_fields
from saarthi_mcp.policy.grants import FolderTrust
from saarthi_mcp.policy.lapses import lapses
from saarthi_mcp.policy.requirements import variables_read
from saarthi_mcp.policy.rules import loosens
from saarthi_mcp.policy.sandboxes import in_sandbox, opens_sandbox
from saarthi_mcp.wire import Json, digest

TrustState = Literal["trusted", "new", "changed", "newSecret", "loosened"]


@dataclass(frozen=True)
class Trust:
    state: TrustState
    # The accepted version, on which a "loosened" entry keeps running.
    accepted: ServerConfig | None = None
    # That is why it is "changed".
    opens_sandbox: bool = False

    @property
    def may_run(self) -> bool:
        return self.state in ("trusted", "loosened")


TRUSTED = Trust("trusted")


def judge(
    folder: FolderTrust | None,
    name: str,
    fields: Json,
    config: ServerConfig,
    secrets: Collection[str],
    replaced: ServerConfig | None = None,
) -> Trust:
    """`secrets` are the vault secrets that the entry reads. `replaced` is the global entry of its name."""
    accepted = accepted_fields(folder, name, fields)
    is_confined = bool(folder and name in folder.sandboxed)
    if folder and folder.whole and not is_confined:
        if not set(secret_uses(config, secrets)) <= set(folder.secrets):
            return Trust("newSecret")
        return Trust("new") if replaced and _drops_unseen(replaced, config, accepted) else TRUSTED
    if accepted is None:
        return Trust("new")
    if accepted == fields:
        return TRUSTED
    try:
        old = ServerConfig.model_validate(accepted)
    except ValueError:
        return Trust("changed")
    before, now = ((in_sandbox(each) if is_confined else each).sandbox for each in (old, config))
    if _runs_and_sends(old) != _runs_and_sends(config) or variables_read(config) - variables_read(old):
        return Trust("changed")
    if opens_sandbox(before, now):
        return Trust("changed", opens_sandbox=True)
    if loosens(old, config) or config.instructions not in (None, old.instructions):
        return Trust("loosened", old)
    return TRUSTED


def _drops_unseen(replaced: ServerConfig, config: ServerConfig, accepted: Json | None) -> bool:
    """Trust in a whole folder does not cover dropping the user's own restrictions."""
    try:
        seen = [] if accepted is None else lapses(replaced, ServerConfig.model_validate(accepted))
    except ValueError:
        seen = []
    return not set(lapses(replaced, config)) <= set(seen)


def secret_uses(config: ServerConfig, secrets: Collection[str]) -> list[str]:
    if config.transport == "stdio":
        return [digest([name, [config.command, *config.args]]) for name in secrets]
    url, oauth = config.url or "", config.oauth or OAuth()
    receiver = [url if "${" in origin(url) else origin(url), oauth.issuer]
    if oauth.identity_provider:
        receiver.append(oauth.identity_provider.issuer)
    uses = [digest([name, receiver]) for name in secrets]
    # No consent page stands between these and a token, so they count as a secret does.
    if oauth.identity_provider or oauth.assertion_file:
        uses.append(digest([url, receiver, oauth.assertion_file, oauth.connection]))
    return uses


def _runs_and_sends(config: ServerConfig) -> str:
    fields = config.model_dump(by_alias=True)
    sent = {name: [rule.arguments, rule.scopes] for name, rule in config.tools.items() if rule.arguments or rule.scopes}
    return digest([[fields[key] for key in LAUNCH_FIELDS], config.roots, sent])
