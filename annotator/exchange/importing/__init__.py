"""Importing: a file is read as a `Source`, matched to the project, and made into one edit.

`steps` runs these in order.
"""
