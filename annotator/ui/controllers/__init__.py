"""What the actions do.

A controller is given the panels that it works on, and never the window.
"""
