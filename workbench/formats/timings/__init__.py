"""Timings of every candidate, not only the winner, from any tool that records them."""
