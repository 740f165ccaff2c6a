"""Finds objects that look like some examples, and learns from verdicts on suggestions."""
