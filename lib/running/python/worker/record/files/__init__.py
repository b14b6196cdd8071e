"""Sees what a run does to files, and keeps what it takes to undo that."""
