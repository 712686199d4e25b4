"""A reader per source. Each has `recognises(source)`, and `read(source)`, which gives a `Reading`."""
