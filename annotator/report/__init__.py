"""Figures and pages to publish. No Qt."""
