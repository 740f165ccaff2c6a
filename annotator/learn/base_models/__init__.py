"""The sources of knowledge that the stacker weighs. `learn/methods.py` lists them in order."""
