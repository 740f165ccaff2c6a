"""Suggests objects on a project's pictures, and outlines them."""
