"""An earlier and a later sample of every kind, by their paths in the samples' folder."""

PAIRS = {
    "hipdnn": ("measured/h100_device_run1.json", "measured/h200_device_run1.json"),
    "timings": ("measured/h100_device_run1.timings.parquet", "measured/h200_device_run1.timings.parquet"),
    "rocfft": ("rocfft/gfx90a_before.dat", "rocfft/gfx90a_after.dat"),
    "rocsparse": ("rocsparse/before.json", "rocsparse/after.json"),
    "tensile-library": ("tensile/library", "tensile/library_retuned"),
    "tensile-logic": ("tensile/logic_before.yaml", "tensile/logic_after.yaml"),
    "gemm-overrides": ("tensile/tunableop_before.csv", "tensile/tunableop_after.csv"),
    "aiter-tuned": ("aiter/a8w8_blockscale_tuned_gemm_before.csv", "aiter/a8w8_blockscale_tuned_gemm_after.csv"),
    "miopen-find-db": ("miopen/gfx90a68_before.fdb.txt", "miopen/gfx90a68_after.fdb.txt"),
    "triton-cache": ("triton/h200_run1", "triton/h200_run2"),
    "triton-table": tuple(
        f"triton/vllm_{side}/E=24,N=1536,device_name=AMD_Instinct_MI300X.json" for side in ("before", "after")
    ),
    "aiter-triton": tuple(
        f"triton/aiter_{side}/gemm/gfx950-GEMM-A16W16-N=640-K=5120.json" for side in ("before", "after")
    ),
    "torch-trace": ("traces/llama.pt.trace.json.gz", "traces/llama_cublaslt.pt.trace.json.gz"),
}
