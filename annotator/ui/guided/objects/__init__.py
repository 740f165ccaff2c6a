"""The pages on which objects are reviewed."""
