"""What a fit can say of itself: which fields it has learnt, and which rows are new to it."""
