"""Labels and estimates as they leave the project."""
