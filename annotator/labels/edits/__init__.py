"""The changes that a person can make.

Each operation fills in a `Draft`, which becomes one step of undo.
"""
