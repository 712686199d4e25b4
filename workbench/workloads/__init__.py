"""What a model asks of its libraries, read from logs and lists, and how a document answers it."""
