"""Summaries as data, and their text, HTML, LaTeX and Markdown."""

from glmlite.report.gather import summarise, summary
from glmlite.report.overview import fit_html, fit_text
from glmlite.report.side_by_side import regression_table

__all__ = ["fit_html", "fit_text", "regression_table", "summarise", "summary"]
