"""Between files and a project: importing, exporting, finding moved images, and teams.

It joins `formats` and `store` to `labels`, and runs no model.
"""
