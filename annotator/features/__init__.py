"""From a project to its `FeatureSet`.

`plan` says what to analyse, `analysis` fills the cache, and `feature_set` reads it.
"""
