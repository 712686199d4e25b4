"""Triton's autotune cache, and the tables of Triton configs that vLLM, SGLang and AITER ship."""
