"""Allow, ask or deny, and trust, as pure functions."""
