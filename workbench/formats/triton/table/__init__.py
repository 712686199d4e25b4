"""The tables of vLLM and SGLang, which give a config for each number of tokens."""
