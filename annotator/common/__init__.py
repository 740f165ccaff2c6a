"""What every package may use: array types, the error that people see, and cancellable tasks.

Nothing here knows about projects.
"""
