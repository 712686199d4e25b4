"""What every format shares: documents, diffs, findings, errors, reading and the one atomic write."""
