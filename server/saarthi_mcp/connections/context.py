"""What a connection needs from its surroundings, and how it reports back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from saarthi_mcp.connections.calls import Elicit
from saarthi_mcp.connections.log import ServerLog
from saarthi_mcp.masking import Masker
from saarthi_mcp.wire import Json

if TYPE_CHECKING:
    from saarthi_mcp.connections.sandbox.witness import Witness

PARENT_CONFIG_VARIABLE = "SAARTHI_PARENT_CONFIG"


@dataclass(frozen=True)
class TokenFolder:
    """Where sign-ins are kept."""

    folder: Path
    key: Callable[[], str]
    masker: Masker
    # The authorization server of the last sign-in. An own client's secret goes to no other.
    issuer: str | None = None


@dataclass(frozen=True)
class Sharer:
    """This front end, as a user of a shared server."""

    state_folder: Path
    # What the broker shows others of this front end and its entry.
    describe: Callable[[], Json]
    # Returns once the outdated shared servers have gone.
    tidied: Callable[[], Awaitable[None]]


@dataclass
class Context:
    log: ServerLog
    roots: Callable[[], list[Path]]
    # For questions that a server asks outside any call.
    elicit: Elicit
    # Handed to children, so that a gateway can tell that it was started from its own config.
    global_file: Path
    # None while the user has not signed in, so that such servers never touch the keyring.
    tokens: TokenFolder | None = None
    # If false, the server is not told that Saarthi has roots.
    offers_roots: bool = True
    sharer: Sharer | None = None
    # Set for a server in a sandbox.
    witness: "Witness | None" = None
    # The only protocol version to speak.
    protocol: str | None = None


# The released name.
Tokens = TokenFolder
