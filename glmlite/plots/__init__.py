"""Plots of a fit. Matplotlib is imported when the first one is drawn."""

from glmlite.plots.classes import plot_box, plot_calibration, plot_regions
from glmlite.plots.coefficients import plot_coef
from glmlite.plots.diagnostics import plot
from glmlite.plots.fitted import plot_against, plot_fit
from glmlite.plots.terms import plot_terms

__all__ = [
    "plot",
    "plot_against",
    "plot_box",
    "plot_calibration",
    "plot_coef",
    "plot_fit",
    "plot_regions",
    "plot_terms",
]
