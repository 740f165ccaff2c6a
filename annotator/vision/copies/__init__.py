"""Finds near-copies among thumbnails: pictures that were resized, recompressed or cropped a little.

It needs no encoder. `candidates` pairs thumbnails quickly, and `alignment` checks each pair.
"""
