"""Tuning a project's encoder on its answers."""
