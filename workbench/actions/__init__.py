"""The verbs that work across formats."""
