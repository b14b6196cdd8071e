"""Starts the `nbproof` command. There is no Python API."""
