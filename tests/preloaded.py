"""What the server loads once that the tests' processes branch off, which saves seconds each."""

import gc

import transformers.models.dinov2.modeling_dinov2  # noqa: F401

import annotator.features.process
import annotator.model.fitting
import annotator.model.saving
import annotator.training.process
import annotator.ui.app.application
import annotator.vision.encoders.neural  # noqa: F401
from annotator.vision.tuning import descent

# What tuning learns is tested in tests/cli, and not in these processes.
descent.MOST_STEPS = 20

# A collection in a branch would otherwise copy the memory of all these.
gc.freeze()
