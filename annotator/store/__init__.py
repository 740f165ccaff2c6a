"""The project file: its layout, migrations and backups.

`cache` holds what can be computed again.
"""
