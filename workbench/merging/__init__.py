"""Merging documents of any format, with a common base or without one."""
