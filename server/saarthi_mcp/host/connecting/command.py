"""The command by which another program starts this Saarthi."""

import sys


def own_command() -> list[str]:
    """Has a full path, as agents seldom share the shell's PATH."""
    return [sys.executable, "-P", "-m", "saarthi_mcp"]
