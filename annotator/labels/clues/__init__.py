"""What is known of items besides pictures and answers: details, and other models' hints.

Both are kept in the `extra` fields of items and images, so undo, splitting and merging carry them.
"""
