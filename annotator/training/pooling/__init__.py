"""Brings other models' chances into a project's estimates: a tuned encoder's, and a start's."""
