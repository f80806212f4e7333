"""Keeps the import paths of released modules that have moved. Saarthi's own code never uses them."""

import importlib
import os
import sys


def old_paths(package: str) -> str:
    """The folder of a package's aliases, for its `__path__`."""
    return os.path.join(os.path.dirname(__file__), package.rpartition(".")[2])


def forward(old_name: str, new_name: str) -> None:
    """Makes both names give the same module object."""
    sys.modules[old_name] = importlib.import_module(new_name)
