"""A call or a formula, broken where R breaks it."""

import re

_CUTOFF = 60
_COMMA = 0
_LOOSEST_FIRST = [
    [", "],
    [" ~ "],
    [" | ", " || "],
    [" & ", " && "],
    [" == ", " != ", " < ", " <= ", " > ", " >= "],
    [" + ", " - "],
    [" * ", "/"],
    [" %in% "],
]
_BINDING = {separator: strength for strength, separators in enumerate(_LOOSEST_FIRST) for separator in separators}
_QUOTED = [rf"{mark}(?:[^{mark}\\]|\\.)*{mark}" for mark in '"`']
_PIECE = re.compile("|".join([*_QUOTED, *map(re.escape, _BINDING), r"\w+", "."]), re.DOTALL)


def wrap_call(call: object) -> str:
    """Break an R call, given on one line, after each comma or spaced operator that passes column 60."""
    lines = [""]
    depth = 0
    # Each construct that was broken indents its remainder: its depth in brackets, and how tightly it binds.
    broken: list[tuple[int, int]] = []
    for piece in _PIECE.findall(str(call)):
        lines[-1] += piece
        if piece in "([":
            depth += 1
        elif piece in ")]":
            depth -= 1
            broken = [construct for construct in broken if construct[0] <= depth]
        elif piece in _BINDING:
            here = (depth, _BINDING[piece])
            broken = [construct for construct in broken if construct < here or construct == (depth, _COMMA)]
            if piece.endswith(" ") and len(lines[-1].encode()) > _CUTOFF:  # R counts bytes
                if here not in broken:
                    broken.append(here)
                lines.append("    " * min(4, len(broken)) + "  " * max(0, len(broken) - 4))
    return "\n".join(lines)
