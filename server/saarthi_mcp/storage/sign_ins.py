"""Which servers the user has signed in to. The tokens themselves are in the SDK's encrypted store."""

from pydantic import BaseModel

from saarthi_mcp.config.values.launch import RemoteLaunch
from saarthi_mcp.wire import digest


class SignIn(BaseModel, defer_build=True, extra="allow"):
    # Without its query or credentials, which may hold a secret.
    url: str = ""
    # The whole URL, encrypted. The tokens are filed under it, and must be found once the entry is gone.
    sealed_url: str = ""
    connection: str | None = None
    signed_in_at: float | None = None
    # Set only where there is no refresh token.
    expires_at: float | None = None
    issuer: str | None = None
    scopes: list[str] = []
    # Scopes that the server has asked for since.
    wanted_scopes: list[str] = []
    # A registered client is tied to its callback port.
    port: int | None = None


class SignIns(BaseModel, defer_build=True, extra="allow"):
    records: dict[str, SignIn] = {}


def sign_in_key(launch: RemoteLaunch) -> str:
    return digest([launch.signs_in_at.url, launch.oauth.connection])
