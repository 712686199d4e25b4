"""The screen. It wires documents, diffs and figures together, and holds no file or statistics logic."""
