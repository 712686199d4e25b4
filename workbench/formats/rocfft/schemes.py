"""rocFFT's schemes: the ways to split a transform, and the kernels that do the parts."""

from typing import NamedTuple


class Scheme(NamedTuple):
    """A problem scheme can answer a whole FFT. `abbreviation` stands for the scheme in tokens."""

    words: str
    is_problem: bool = False
    abbreviation: str = ""


NONE, CALLBACK, SINGLE_2D = "CS_NONE", "CS_KERNEL_APPLY_CALLBACK", "CS_KERNEL_2D_SINGLE"

#: The schemes stand in the order of rocFFT's enum, by which its writer sorts.
SCHEMES: dict[str, Scheme] = {
    NONE: Scheme("Nothing"),
    "CS_KERNEL_STOCKHAM": Scheme("Row FFT", True, "sbrr"),
    "CS_KERNEL_STOCKHAM_PP": Scheme("Row FFT with a partial pass", False, "sbrr"),
    "CS_KERNEL_STOCKHAM_BLOCK_CC": Scheme("Column FFT", False, "sbcc"),
    "CS_KERNEL_STOCKHAM_PP_BLOCK_CC": Scheme("Column FFT with a partial pass", False, "sbcc"),
    "CS_KERNEL_STOCKHAM_BLOCK_RC": Scheme("FFT from rows to columns", False, "sbrc"),
    "CS_KERNEL_STOCKHAM_BLOCK_CR": Scheme("FFT from columns to rows", False, "sbcr"),
    "CS_KERNEL_TRANSPOSE": Scheme("Transpose"),
    "CS_KERNEL_TRANSPOSE_XY_Z": Scheme("Transpose XY with Z"),
    "CS_KERNEL_TRANSPOSE_Z_XY": Scheme("Transpose Z with XY"),
    "CS_KERNEL_STOCKHAM_TRANSPOSE_XY_Z": Scheme("FFT, transposing XY with Z", False, "sbrc_xy_z"),
    "CS_KERNEL_STOCKHAM_TRANSPOSE_Z_XY": Scheme("FFT, transposing Z with XY", False, "sbrc_z_xy"),
    "CS_KERNEL_STOCKHAM_R_TO_CMPLX_TRANSPOSE_Z_XY": Scheme("Real FFT, transposing Z with XY", False, "sbrc_erc_z_xy"),
    "CS_REAL_TRANSFORM_USING_CMPLX": Scheme("Real through a full complex FFT", True),
    "CS_KERNEL_COPY_R_TO_CMPLX": Scheme("Copy real to complex"),
    "CS_KERNEL_COPY_CMPLX_TO_HERM": Scheme("Copy complex to Hermitian"),
    "CS_KERNEL_COPY_HERM_TO_CMPLX": Scheme("Copy Hermitian to complex"),
    "CS_KERNEL_COPY_CMPLX_TO_R": Scheme("Copy complex to real"),
    "CS_REAL_TRANSFORM_EVEN": Scheme("Real through a half-length FFT", True),
    "CS_KERNEL_R_TO_CMPLX": Scheme("Real post-processing"),
    "CS_KERNEL_R_TO_CMPLX_TRANSPOSE": Scheme("Real post-processing and transpose"),
    "CS_KERNEL_CMPLX_TO_R": Scheme("Real pre-processing"),
    "CS_KERNEL_TRANSPOSE_CMPLX_TO_R": Scheme("Transpose and real pre-processing"),
    "CS_REAL_2D_EVEN": Scheme("Real 2D of even length", True),
    "CS_REAL_3D_EVEN": Scheme("Real 3D of even length", True),
    "CS_REAL_3D_PP": Scheme("Real 3D in partial passes", True),
    CALLBACK: Scheme("Apply callback"),
    "CS_BLUESTEIN": Scheme("Bluestein convolution", True),
    "CS_KERNEL_CHIRP": Scheme("Chirp"),
    "CS_KERNEL_PAD_MUL": Scheme("Pad and multiply"),
    "CS_KERNEL_FFT_MUL": Scheme("Multiply spectra"),
    "CS_KERNEL_RES_MUL": Scheme("Multiply the result"),
    "CS_KERNEL_BLUESTEIN_SINGLE": Scheme("Bluestein in one kernel"),
    "CS_L1D_TRTRT": Scheme("Large 1D: rows between three transposes", True),
    "CS_L1D_CC": Scheme("Large 1D: two block FFTs", True),
    "CS_L1D_CRT": Scheme("Large 1D: columns, rows, transpose", True),
    "CS_2D_STRAIGHT": Scheme("2D: one dimension after the other"),
    "CS_2D_RTRT": Scheme("2D: rows and transpose, twice", True),
    "CS_2D_RC": Scheme("2D: rows, then columns", True),
    "CS_KERNEL_2D_STOCKHAM_BLOCK_CC": Scheme("2D column FFT"),
    SINGLE_2D: Scheme("2D FFT in one kernel", True, "2d_single"),
    "CS_3D_STRAIGHT": Scheme("3D: one dimension after another"),
    "CS_3D_TRTRTR": Scheme("3D: transpose and rows, three times", True),
    "CS_3D_RTRT": Scheme("3D: planes, then rows between transposes", True),
    "CS_3D_BLOCK_RC": Scheme("3D: blocks from rows to columns", True),
    "CS_3D_BLOCK_CR": Scheme("3D: blocks from columns to rows", True),
    "CS_3D_RC": Scheme("3D: planes, then columns", True),
    "CS_3D_PP": Scheme("3D in partial passes", True),
    "CS_KERNEL_3D_STOCKHAM_BLOCK_CC": Scheme("3D column FFT"),
    "CS_KERNEL_3D_SINGLE": Scheme("3D FFT in one kernel"),
}
POSITION = {name: position for position, name in enumerate(SCHEMES)}


def find_family(scheme: str) -> str:
    """Give sbrr, sbcc, sbrc, sbcr or 2d_single, or "" for a scheme without a tunable kernel."""
    abbreviation = SCHEMES[scheme].abbreviation
    return "sbrc" if abbreviation.startswith("sbrc") else abbreviation
