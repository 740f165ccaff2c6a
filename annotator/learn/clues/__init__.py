"""Turns details and hints into numbers that base models can learn from."""
