import importlib
import inspect
import pkgutil

import glmlite


def definitions():
    for found in pkgutil.walk_packages(glmlite.__path__, "glmlite."):
        for value in vars(importlib.import_module(found.name)).values():
            if getattr(value, "__module__", None) == found.name:
                members = vars(value).values() if inspect.isclass(value) else ()
                yield from [value, *(getattr(member, "fget", getattr(member, "func", member)) for member in members)]


def test_every_annotation_can_be_read_at_run_time():
    """`inspect.signature` evaluates them, and editors and notebooks call it."""
    readable = [found for found in definitions() if inspect.isfunction(found) or inspect.isclass(found)]
    annotations = {found: inspect.get_annotations(found) for found in readable}
    assert "formula" in annotations[glmlite.glm]
