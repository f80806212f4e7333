"""Runs the shared servers for all front ends. It reads no config and decides nothing."""
