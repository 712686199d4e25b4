"""Building blocks that know nothing of documents."""
