"""Choosing what a person should look at: questions, sweep pages, audits and likely mistakes."""
