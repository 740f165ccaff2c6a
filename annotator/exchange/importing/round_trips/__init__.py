"""Exports that come back: only what a person has changed in one becomes an answer."""
