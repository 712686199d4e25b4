"""The tuned tables of AITER, AMD's kernel library for serving language models."""
