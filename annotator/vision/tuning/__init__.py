"""Tunes an encoder on a project's answers. Importing any of these modules imports torch."""
