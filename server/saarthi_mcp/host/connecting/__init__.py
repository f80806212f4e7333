"""Connects agents to the gateway by editing their configs, and undoes that."""
