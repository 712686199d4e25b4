"""The screen of a trace."""
