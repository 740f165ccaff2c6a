"""Model files at work: saving one from a project, and applying one to new pictures.

The window never imports this, since it needs SciPy.
"""
