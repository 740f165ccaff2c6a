"""Reasoning with rules: what follows from answers, and which answers break a rule."""
