"""The wide and the long table, in any kind of table file."""
