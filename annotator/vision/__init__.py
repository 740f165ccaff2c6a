"""From pixels to numbers: decoding, regions and encoders.

Nothing here knows about projects or the cache.
"""
