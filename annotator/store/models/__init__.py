"""The model file: its card, its archive, and the copy that a project keeps of one.

Nothing here knows what the fitted parts mean.
"""
