"""R's rules for printing numbers and tables. Nothing here knows of models."""

from glmlite.formatting.layout import Grid, NamedVector
from glmlite.formatting.markup import Code, Part, Printable, Sentences, escape_latex
from glmlite.formatting.numbers import as_character, format_number, format_numbers, format_p_values, signif
from glmlite.formatting.table import AnovaTable, LikelihoodRatioTable, Table

__all__ = [
    "AnovaTable",
    "Code",
    "Grid",
    "LikelihoodRatioTable",
    "NamedVector",
    "Part",
    "Printable",
    "Sentences",
    "Table",
    "as_character",
    "escape_latex",
    "format_number",
    "format_numbers",
    "format_p_values",
    "signif",
]
