"""The tab that defines fields: their tree, guidelines, conditions, and merging and splitting."""
