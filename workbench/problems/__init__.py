"""What several formats are asked about, and how people write it."""
