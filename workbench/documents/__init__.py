"""The classes that a format subclasses."""
