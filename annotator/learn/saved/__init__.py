"""What a model file holds: the fitted models of a whole project, ready for new pictures."""
