"""Bringing two copies of a project together, and measuring how far their people agree."""
