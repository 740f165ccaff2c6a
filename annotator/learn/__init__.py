"""From arrays to arrays: the models, the choice of questions, and measures of quality.

Nothing here reads a file.
"""
