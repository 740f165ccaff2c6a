"""Fields: the things to say about an item, each of which takes one value.

A field is a yes/no attribute, a choice among attributes that are its options, or the category.
"""
