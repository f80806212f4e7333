"""What the fields of an entry mean in each agent's config."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    pass


CLAUDE_CODE = CODEX = GEMINI = OPENCODE = CURSOR = VSCODE = CLAUDE_DESKTOP = Dialect()
WINDSURF = ZED = CLINE = COPILOT = GOOSE = KIRO = Dialect()
