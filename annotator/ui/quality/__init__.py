"""The view of quality: its table, its bars and its plot."""
