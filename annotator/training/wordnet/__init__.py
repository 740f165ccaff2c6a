"""The WordNet senses of category names, and the process that looks them up for the window."""
