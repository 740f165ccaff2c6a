"""From a project and its `FeatureSet` to estimates.

A `Snapshot` of the labels becomes a problem, which is fitted, and the result is laid on the sheet.
"""
