"""Whatever turns pictures into vectors.

Each encoder is one class that follows `protocol.Encoder`, and `loading` finds it by name.
"""
