"""Exporting matrices and questions, whole or not at all, and never over a source."""
