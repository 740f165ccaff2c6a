"""Measures of a matrix and its estimates, for plots and reports.

Importing these loads numpy alone, so the window can use them.
"""
