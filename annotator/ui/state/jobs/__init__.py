"""Work that a person starts and another process does: finding, outlining and tuning."""
