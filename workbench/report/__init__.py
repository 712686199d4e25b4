"""A document, its findings or a diff as text, Markdown, JSON, CSV or one HTML file."""
