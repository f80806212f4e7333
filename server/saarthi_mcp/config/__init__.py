"""What a config file means and what is wrong with it. Nothing here writes files or starts anything."""

from saarthi_mcp.released import old_paths

__path__.append(old_paths(__name__))
