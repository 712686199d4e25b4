"""Folders of tuning files, and their comparison across renames and moved entries."""
