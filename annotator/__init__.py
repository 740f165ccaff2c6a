"""Label images with attributes and tags; a model completes the rest."""

__version__ = "0.1.0"

__all__ = ["__version__"]
