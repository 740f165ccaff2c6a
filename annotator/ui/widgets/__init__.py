"""Building blocks that know nothing of an open project: layouts, painted lists, forms, the theme,
and work on threads.
"""
