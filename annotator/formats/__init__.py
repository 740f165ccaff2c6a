"""File formats. Each is a module or folder that ends in one `Format` record.

The record is listed in `registry`, and `reading` picks the one that fits a file.
"""
