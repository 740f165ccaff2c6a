"""Details and hints in the window: their dialog, and asking another model to guess."""
