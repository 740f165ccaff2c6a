"""From bytes to text, JSON, XML or a table, and from names to image files.

Nothing here knows what the content means.
"""
