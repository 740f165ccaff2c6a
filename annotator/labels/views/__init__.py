"""Read-only views that join answers, rules and estimates, for the window and for exports."""
