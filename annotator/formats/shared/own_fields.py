"""What annotator adds to the records of other tools' formats."""

UNLABELLED = "unlabelled"
"""Written where a format demands a category and the item has none."""

ESTIMATED = "estimated"
"""The field that lists a record's values that are not answers."""
ESTIMATED_TAGS = "estimated tags"
"""The same for tags, where they share a record with fields."""

WHOLE_IMAGE = "whole_image"
"""The field that marks an item which is its whole image."""
ITEM_ID = "item"
"""The field for an item's id, where that is not the record's own."""
NO_DEFAULTS = "annotator_answers"
"""The field that says of a file that its values are real, though they look like defaults."""
