"""A request for a fit: what `update` changes, and what the Call line shows."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from glmlite.arrays import Ints
from glmlite.design import FrameOptions, Table
from glmlite.design.partitioned import PartitionedTable, is_partitioned
from glmlite.errors import GlmliteError, did_you_mean, users_frame
from glmlite.families import Family
from glmlite.formatting import as_character
from glmlite.formula import Formula, parse_expression, parse_formula

FRAME_KEYWORDS = tuple(field.name for field in fields(FrameOptions) if field.repr)

# The arguments of each R function, in the order in which it prints them.
R_ORDER = {
    "glm": "family data weights subset na_action start offset method contrasts epsilon maxit trace",
    "lm": "data subset weights na_action contrasts offset",
    "glm.nb": "data weights subset na_action contrasts offset",
    "multinom": "data weights subset na_action contrasts offset baseline maxit",
    "polr": "data weights subset na_action contrasts offset link",
}
LEFT_UNSAID = {"na_action": "omit", "method": "fisher", "trace": False, "link": "logit"}


@dataclass(frozen=True, eq=False)
class Call:
    function: str  # as R spells it
    formula: Formula
    table: Table | PartitionedTable
    options: FrameOptions
    settings: Mapping[str, Any]  # the function's own keywords
    variables: Mapping[str, str]  # by keyword, the caller's names for the data and for arrays

    @staticmethod
    def of(function: str, formula: str | Formula, data: Any, frame: Mapping[str, Any], **settings: Any) -> Call:
        _refuse_unknown(function, frame, (*FRAME_KEYWORDS, *settings))
        formula = parse_formula(formula)
        table, options = _snapshot(data, FrameOptions(**frame))
        return Call(function, formula, table, options, settings, _callers_names({"data": data, **frame}))

    def changed(self, formula: Formula, changes: Mapping[str, Any]) -> Call:
        _refuse_unknown(self.function, changes, ("data", *FRAME_KEYWORDS, *self.settings))
        frame = {name: changes[name] for name in FRAME_KEYWORDS if name in changes}
        table, options = self.table, self.options
        if frame or "data" in changes:
            table, options = _snapshot(changes.get("data", table), replace(options, **frame))
        settings = {name: changes.get(name, value) for name, value in self.settings.items()}
        variables = {name: said for name, said in self.variables.items() if name not in changes}
        return Call(self.function, formula, table, options, settings, variables | _callers_names(changes))

    def on_rows(self, positions: Ints) -> Call:
        """The call for some rows of its table, whatever its subset was."""
        assert isinstance(self.table, Table)
        return replace(self, table=self.table.take(positions), options=self.options.take(positions))

    def __str__(self) -> str:
        """R's text, on one line."""
        given = {name: getattr(self.options, name) for name in FRAME_KEYWORDS} | dict(self.settings, data=self.table)
        arguments = [f"formula = {self.formula}"]
        for name in R_ORDER[self.function].split():
            value = given[name]
            if value is not None and not (name in LEFT_UNSAID and value == LEFT_UNSAID[name]):
                arguments.append(self._argument(name, value))
        return f"{self.function}({', '.join(arguments)})"

    def _argument(self, name: str, value: Any) -> str:
        match name:
            case "data" | "weights" | "subset" | "offset" if not isinstance(value, str):
                return f"{name} = {self.variables.get(name, name)}"
            case "weights" | "subset" | "offset":
                return f"{name} = {value if value in self.table.names else parse_expression(value)}"
            case "na_action":
                return f"na.action = na.{value}"
            case "contrasts":
                pairs = (f'{key} = "{getattr(contrast, "name", contrast)}"' for key, contrast in value.items())
                return f"contrasts = list({', '.join(pairs)})"
            case "link":
                return f'method = "{value}"'
        return f"{name} = {_literal(value)}"


def _literal(value: Any) -> str:
    if isinstance(value, Family):
        return value.label
    if isinstance(value, str | bool):
        return f'"{value}"' if isinstance(value, str) else str(value).upper()
    numbers = [as_character(float(number)) for number in np.ravel(value)]
    return numbers[0] if len(numbers) == 1 else f"c({', '.join(numbers)})"


def _snapshot(data: Any, options: FrameOptions) -> tuple[Table | PartitionedTable, FrameOptions]:
    if is_partitioned(data):
        return PartitionedTable.of(data), options
    table = Table.of(data)
    return table, options.settled(table)


def _refuse_unknown(function: str, given: Mapping[str, Any], known: tuple[str, ...]) -> None:
    for name in given:
        if name not in known:
            hint = did_you_mean(name, known) or f" It takes {', '.join(known)}."
            raise GlmliteError(f"{function.replace('.', '_')}() has no argument {name!r}.{hint}")


def _callers_names(arguments: Mapping[str, Any]) -> dict[str, str]:
    """The variables of the calling code that hold these very objects. They are only printed."""
    caller = users_frame()[0]
    wanted = {
        id(value): keyword
        for keyword, value in arguments.items()
        if keyword in ("data", "weights", "offset", "subset") and not isinstance(value, str | None)
    }
    names: dict[str, str] = {}
    for scope in (caller.f_locals, caller.f_globals):
        if len(names) < len(wanted):
            for name, value in list(scope.items()):
                if id(value) in wanted and not name.startswith(("_", "@")):
                    names.setdefault(wanted[id(value)], name)
    return names
