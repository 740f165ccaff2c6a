"""The layouts of well-known datasets, which are only read."""
