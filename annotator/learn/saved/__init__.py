"""Saved models: how a fitted pipeline becomes data, and how that data judges new rows."""
