"""From the values of a source to answers: whose they are, and what they may replace."""
