"""Completing the items × attributes matrix."""
