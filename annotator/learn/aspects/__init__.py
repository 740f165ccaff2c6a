"""Lets each field learn which aspects of a crop serve it: what to look at, and where."""
