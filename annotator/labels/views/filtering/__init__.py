"""Which images and items are shown."""
