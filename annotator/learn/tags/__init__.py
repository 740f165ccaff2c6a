"""Suggesting tags for images."""
