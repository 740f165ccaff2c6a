"""Items, vocabulary, answers and reversible edits. Depends on numpy alone."""
