"""The core that every front end shares. `Host` holds the state; the folders above it in the code map act on it."""

from saarthi_mcp.released import old_paths

__path__.append(old_paths(__name__))
