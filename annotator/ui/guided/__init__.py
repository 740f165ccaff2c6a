"""Where the model leads: questions, sweeps, audits and reviews."""
