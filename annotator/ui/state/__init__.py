"""What all panels share: the open project, the selection, pictures, options and notices.

These hold no widgets, and announce changes by signals.
"""
