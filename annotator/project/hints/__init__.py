"""Hints: asking another model for them, and measuring how good they are."""
