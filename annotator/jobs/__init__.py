"""Analysis and learning, and the processes that run them behind the window."""
