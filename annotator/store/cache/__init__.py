"""What analysis and the models have computed.

Deleting it loses only time.
"""
