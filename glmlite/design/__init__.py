"""Tables in; the model frame, the coding of factors and blocks of the design matrix out."""

from glmlite.design.build import build_frame, model_matrix
from glmlite.design.design import Design
from glmlite.design.frame import ModelFrame
from glmlite.design.options import FrameOptions
from glmlite.design.table import Table

__all__ = ["Design", "FrameOptions", "ModelFrame", "Table", "build_frame", "model_matrix"]
