"""The one learner: base models, then a stacker, then a calibration. Start at `pipeline.py`."""
