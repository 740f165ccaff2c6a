"""The Python API. Everything public here is kept in every later release."""
