"""Using a model file without a project. The window never imports this, since it needs SciPy."""

from annotator.model.applying import ApplyOptions, apply_model
from annotator.model.predicting import Predictor

__all__ = ["ApplyOptions", "Predictor", "apply_model"]
