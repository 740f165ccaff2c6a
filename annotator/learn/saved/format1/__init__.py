"""Reads model files of format 1. It is frozen: those files must predict as they always did.

Such a file is a tree of named parts and their arrays. The formulas and constants that went with
them stand here, apart from the learner, so that the learner can change.
"""
