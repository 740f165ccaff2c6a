"""The docked lists and tables."""
