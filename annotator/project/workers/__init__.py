"""The processes that work beside a window, and what they are told."""
