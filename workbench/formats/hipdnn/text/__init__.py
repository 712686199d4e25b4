"""A config as text: the JSON that hipDNN reads and writes, and edits that touch only their own lines."""
