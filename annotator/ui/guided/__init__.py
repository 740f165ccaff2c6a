"""Guided labelling, in which the model chooses the cells: questions, sweeps, checks and reviews."""
