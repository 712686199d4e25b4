"""A logic file: the tuning results, kept in git, from which a library is built."""
