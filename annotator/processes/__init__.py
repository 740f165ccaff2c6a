"""Starting background processes, talking to them and restarting them.

Nothing here knows what the messages mean.
"""
