"""Choosing what a person should look at: questions, sweep pages, and likely mistakes."""
