"""Saved checks: calls, and what to expect of them."""
