"""What leads through the jobs that are more than answering fields."""
