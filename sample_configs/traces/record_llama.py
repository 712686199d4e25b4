"""Records the Llama of record_traces.py, with the BLAS library of your choice: record_llama.py FILE [cublaslt]."""

import sys

import torch
import transformers
from torch.profiler import ProfilerActivity, profile

if sys.argv[2:]:
    torch.backends.cuda.preferred_blas_library(sys.argv[2])
config = transformers.LlamaConfig(
    hidden_size=4096,
    intermediate_size=14336,
    num_attention_heads=32,
    num_key_value_heads=8,
    num_hidden_layers=2,
    vocab_size=128256,
)
with torch.device("cuda"):
    llama = transformers.LlamaForCausalLM(config).to(torch.bfloat16).eval()
prompt = torch.randint(1000, (8, 96), device="cuda")


@torch.no_grad()
def serve(steps):
    for _ in range(steps):
        out = llama(prompt, logits_to_keep=1)
        for _ in range(2):
            out = llama(prompt[:, :1], past_key_values=out.past_key_values)
    torch.cuda.synchronize()


serve(3)
with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], record_shapes=True) as trace:
    serve(4)
trace.export_chrome_trace(sys.argv[1])
