"""From a `FeatureSet` to what the base models are told of the rows, answers aside."""
