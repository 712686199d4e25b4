"""Samples, their summaries, noise between runs, and verdicts."""
