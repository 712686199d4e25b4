"""TensileLite (hipBLASLt) and Tensile (rocBLAS): built libraries, logic files and override files."""
