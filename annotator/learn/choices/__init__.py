"""One model for each choice field, over its options."""
