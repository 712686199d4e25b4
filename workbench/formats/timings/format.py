from workbench.core.format import Format

FORMATS: tuple[Format, ...] = ()
