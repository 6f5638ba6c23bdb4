"""One run's changes: stored, taken back later, and found between two files."""
