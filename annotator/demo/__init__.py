"""A synthetic project to try the window on."""
