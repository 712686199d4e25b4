"""What a document is made of, and the plain data that passes between it and the shared algorithms."""
