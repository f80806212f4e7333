"""Methods about trust, remembered answers, secrets and sign-in."""

from typing import Self

from pydantic import model_validator
from typing_extensions import TypedDict

from saarthi_mcp.host.inspection import rule_outcomes
from saarthi_mcp.host.manage import answers, secrets, trusting
from saarthi_mcp.host.signin import sign_in, sign_in_check, sign_out
from saarthi_mcp.host.views import (
    ExtraName,
    LinkResult,
    RememberedAnswer,
    SavedSignIn,
    SignInCheck,
    SignInResult,
    SignOutResult,
    TrustedFolder,
    TrustPrompt,
)
from saarthi_mcp.protocol.config import Changed, NameParams
from saarthi_mcp.protocol.servers import NoParams, ServerParams
from saarthi_mcp.protocol.table import Done, Params, Request, method, path_of


@method
async def describe_trust(request: Request, params: ServerParams) -> TrustPrompt:
    """What the user should see before trusting a project entry."""
    return trusting.prompt(request.host, params.server)


class TrustParams(Params):
    server: str | None = None
    folder: str | None = None
    digest: str | None = None
    sandbox: bool | None = None

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if self.server is None and self.folder is None:
            raise ValueError("give server or folder")
        return self


@method
async def trust(request: Request, params: TrustParams) -> Done:
    """Trusts an entry as it stands, or a whole folder with its later changes, or both. With `sandbox` true the entry
    runs only in a sandbox, until it is trusted with false.
    """
    if params.server is not None:
        trusting.trust_server(request.host, params.server, params.digest, params.sandbox)
    if params.folder is not None:
        trusting.trust_folder(request.host, path_of(params.folder))
    return {}


class TrustList(TypedDict):
    folders: list[TrustedFolder]


@method
async def list_trust(request: Request, params: NoParams) -> TrustList:
    """Every trusted folder and entry on this machine."""
    return {"folders": trusting.list_trust(request.host)}


@method
async def revoke_trust(request: Request, params: TrustParams) -> Done:
    """Revokes the trust in one entry or, without `server`, all trust in a folder, and in its other git worktrees."""
    trusting.revoke_trust(request.host, params.server, path_of(params.folder) if params.folder else None)
    return {}


class ApprovalList(TypedDict):
    approvals: list[RememberedAnswer]


@method
async def list_approvals(request: Request, params: NoParams) -> ApprovalList:
    """The remembered answers."""
    request.host.permissions.grants.load()
    return {"approvals": request.host.permissions.remembered()}


class IdParams(Params):
    id: str


@method
async def revoke_approval(request: Request, params: IdParams) -> Changed:
    """Forgets a remembered answer. There is an outcome if this workspace has a server of that name."""
    host = request.host
    answer = next((each for each in host.permissions.remembered() if each["id"] == params.id), None)
    answers.revoke(host, params.id)
    if answer and answer["server"] in host.definitions:
        return {"outcome": rule_outcomes.of_tool(host, answer["server"], answer["tool"], "ask")}
    return {}


class SecretList(TypedDict):
    secrets: list[str]


@method
async def list_secrets(request: Request, params: NoParams) -> SecretList:
    """The names in the vault. No method gives a value."""
    return {"secrets": sorted(request.host.vault.store.load().secrets)}


class SecretParams(NameParams):
    value: str


@method
async def set_secret(request: Request, params: SecretParams) -> Done:
    """Stores a secret, and starts or restarts the servers that use it."""
    secrets.set_secret(request.host, params.name, params.value)
    return {}


@method
async def remove_secret(request: Request, params: NameParams) -> Done:
    """Removes a secret, and stops the servers that need it."""
    secrets.remove_secret(request.host, params.name)
    return {}


class ServerOrUrlParams(Params):
    server: str | None = None
    url: str | None = None


@method
async def check_sign_in(request: Request, params: ServerOrUrlParams) -> SignInCheck:
    """Whether an entry or a URL needs a sign-in, the ways to identify, and the scopes that would be requested."""
    return await sign_in_check.check_sign_in(request.host, params.server, params.url)


class LoginParams(ServerParams):
    scopes: list[str] | None = None
    without: list[ExtraName] | None = None


@method
async def login(request: Request, params: LoginParams) -> SignInResult:
    """Signs in through the browser, and answers when that is done. `scopes` replaces those that `checkSignIn` gave,
    and `without` switches off some of its `extras`.
    """

    async def open_in_editor(url: str) -> None:
        request.front_end.notify("saarthi/didStartLogin", {"server": params.server, "url": url})
        await request.front_end.open_url(url)

    open_url = request.caller.open_url or open_in_editor
    return await sign_in.login(request.host, params.server, params.scopes, open_url, params.without or ())


class FinishLoginParams(ServerParams):
    url: str


@method
async def finish_login(request: Request, params: FinishLoginParams) -> Done:
    """Takes the address that the browser ended on, where it could not reach this machine."""
    await sign_in.finish_login(request.host, params.server, params.url)
    return {}


class LogoutParams(ServerOrUrlParams):
    connection: str | None = None


@method
async def logout(request: Request, params: LogoutParams) -> SignOutResult:
    """Deletes a sign-in for every front end, and revokes it where the server allows. Name an entry, or give `url` and
    `connection` from `listSignIns`."""
    if params.server is None:
        result = await sign_out.logout_saved(request.host, params.url or "", params.connection)
    else:
        result = await sign_out.logout(request.host, params.server)
    # Clients of the first release read no result.
    if request.editor and not request.host.workspace.has_extension and result["warnings"]:
        request.caller.tell(" ".join(result["warnings"]))
    return result


class SignInList(TypedDict):
    signIns: list[SavedSignIn]


class ListSignInsParams(Params):
    server: str | None = None


@method
async def list_sign_ins(request: Request, params: ListSignInsParams) -> SignInList:
    """The saved sign-ins, each with the entries that use it. With `server`, only those for that entry's address."""
    # Released callers pass NoParams.
    return {"signIns": sign_in.list_sign_ins(request.host, getattr(params, "server", None))}


class LinkParams(ServerParams):
    url: str | None = None
    connection: str | None = None


@method
async def link_sign_in(request: Request, params: LinkParams) -> LinkResult:
    """Sets the entry's `oauth.connection`, so that it uses the sign-in of that name for its URL. With the `url` of
    a saved sign-in, it is refused unless the entry would get that very one.
    """
    return sign_in.link_sign_in(request.host, params.server, params.connection, params.url)


class ClientParams(ServerParams):
    client_id: str | None = None
    client_secret: str | None = None


@method
async def set_oauth_client(request: Request, params: ClientParams) -> Done:
    """Gives the entry a client of the user's own, with its secret in the vault. Without `clientId`, removes it."""
    sign_in.set_client(request.host, params.server, params.client_id, params.client_secret)
    return {}
