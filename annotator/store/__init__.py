"""The project file, and the cache beside it."""
