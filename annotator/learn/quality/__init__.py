"""How good the completed table is, as random checks show it. Uses numpy alone.

`doubts` sums up what the model thinks, `checks` draws and judges the checks, and `sequence` bounds
the errors. `forecast` says what work is left, and `assessment` puts it all together.
"""
