"""The current image, and drawing on it."""
