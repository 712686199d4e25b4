"""Everything that needs git: revisions as trees, reviews, histories, and the merge and diff drivers."""
