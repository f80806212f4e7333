"""Servers that are processes on this machine: Saarthi's own children, or the broker's."""
