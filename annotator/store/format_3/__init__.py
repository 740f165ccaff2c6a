"""Rewrites the log of format 3, edit by edit, so that history and undo still hold in format 4.

The parts of a team's project migrate apart, so every new key is derived from what the file holds.
"""
