"""Charts of Tensile libraries, logic files and override files."""
