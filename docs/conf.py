"""Sphinx's settings: `sphinx-build -W docs docs/_build`."""

from importlib.metadata import version as installed_version

project = "glmlite"
release = installed_version("glmlite")

extensions = ["myst_parser", "sphinx.ext.autodoc"]
exclude_patterns = ["_build"]
myst_heading_anchors = 3
myst_ref_domains = ["std"]

default_role = "code"  # docstrings mark code as Markdown does
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_default_options = {"exclude-members": "parts"}
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "glmlite"
html_show_copyright = False
