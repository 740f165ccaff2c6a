"""Arrays in, arrays out. No files and no Qt."""
