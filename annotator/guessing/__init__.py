"""Asks a vision-language model for hints: one on this computer, or one on a server.

`request` says what to ask, `running` goes through the pictures, and each other module is one kind
of model.
"""
