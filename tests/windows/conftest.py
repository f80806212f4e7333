"""Tests that need Windows. `python3 dev.py test-windows` runs them, under Wine on Linux.

A start of Saarthi takes seconds under Wine, so a test here checks several things with one language server.
"""

import sys

collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]
