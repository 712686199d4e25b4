"""The basics that know no document: bytes, text, errors, findings, limits and the one atomic write."""
