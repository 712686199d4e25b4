"""The views of Tensile libraries, logic files and override files."""
