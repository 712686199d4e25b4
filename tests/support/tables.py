"""Small AITER tables."""

NAME = "a8w8_blockscale_tuned_gemm.csv"
HEADER = "gfx,cu_num,M,N,K,libtype,kernelId,splitK,us,kernelName\n"


def tuned(rows, gpu="gfx950,256"):
    """`rows` maps each M to its kernel's name and its microseconds."""
    return HEADER + "".join(f"{gpu},{m},64,64,ck,0,0,{us},{kernel}\n" for m, (kernel, us) in rows.items())


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def miss(m):
    return f"shape is M:{m}, N:64, K:64, not found tuned config in /x/{NAME}, will use default config!\n"
