"""The shell: starting up, the main window, and the table of actions.

It builds the other parts and hands each one what it needs.
"""
