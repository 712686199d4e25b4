"""The tabs that every format shares."""
