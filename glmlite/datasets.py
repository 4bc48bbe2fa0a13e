"""Data to learn and teach with, typed as in R. Each set is a CSV file, described by a TOML file of the same name."""

import os
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from glmlite.errors import GlmliteError, did_you_mean
from glmlite.formatting import Grid, Part, Printable, Sentences

__all__ = ["Description", "describe", "load", "names"]

_IN_WHEEL = Path(__file__).parent / "_data"
_FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[1] / "datasets"


@dataclass(frozen=True)
class Description(Printable):
    """What a data set holds, where it comes from, and under what licence."""

    name: str
    title: str
    about: str
    source: str
    licence: str
    columns: dict[str, str]
    """Each column's meaning."""
    levels: dict[str, list[str]] = field(default_factory=dict)
    """The levels of those factors that do not simply take their sorted labels."""
    unused_levels: dict[str, list[str]] = field(default_factory=dict)
    """Labels that are among a factor's sorted levels in R, though no row has them."""
    download: dict[str, str] = field(default_factory=dict)
    """For a set that is not bundled: its `url`, its `sha256`, and the bundled `stand_in` if there is one."""

    def parts(self) -> Sequence[Part]:
        notes = [f"Source: {self.source}", f"Licence: {self.licence}"]
        if self.download:
            notes.append("Not bundled: it is downloaded on first use.")
        meanings = Grid(["Meaning"], [list(self.columns.values())], list(self.columns), [0], row_title="Column")
        return [f"{self.name}: {self.title}", "", Sentences(self.about), "", meanings, "", *map(Sentences, notes)]


def names() -> list[str]:
    """The names that `load` and `describe` take."""
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def describe(name: str) -> Description:
    """A data set's subject, columns, source and licence. Nothing is downloaded."""
    known = names()
    if name not in known:
        raise GlmliteError(
            f"There is no data set named {name!r}.{did_you_mean(str(name), known)} There are: {', '.join(known)}."
        )
    return Description(name, **tomllib.loads((_FOLDER / f"{name}.toml").read_text("utf-8")))


def load(name: str) -> pd.DataFrame:
    """A fresh copy of a data set, in which each of R's factors is a Categorical with R's levels.

    `Tabloid`, `Tabloid_test` and `Advertising` are not bundled. They are read from the folder that the environment
    variable `GLMLITE_DATA` names, or else downloaded once into the user's cache.
    """
    described = describe(name)
    path = _find_or_download(described) if described.download else _FOLDER / f"{name}.csv"
    try:
        frame = pd.read_csv(path, usecols=list(described.columns), dtype=dict.fromkeys(described.levels, str))
    except ValueError as error:
        raise GlmliteError(f"{path} does not hold the {name} data ({error}). Replace or remove that file.") from error
    for column, values in frame.select_dtypes(exclude="number").items():
        labels = {*values.dropna(), *described.unused_levels.get(str(column), [])}
        frame[column] = pd.Categorical(values, described.levels.get(str(column), sorted(labels)))
    return frame


def _find_or_download(described: Description) -> Path:
    url = described.download["url"]
    file = url.rpartition("/")[2]
    users_folder = os.environ.get("GLMLITE_DATA")
    for folder in filter(None, [_FOLDER, users_folder]):
        if (path := Path(folder, file).expanduser()).is_file():
            return path

    import pooch

    try:
        return Path(pooch.retrieve(url, described.download["sha256"], file, pooch.os_cache("glmlite")))
    except (OSError, ValueError) as error:
        cause = "what arrived has the wrong checksum" if isinstance(error, ValueError) else type(error).__name__
        stand_in = described.download.get("stand_in")
        raise GlmliteError(
            f"{described.name} is not bundled, and could not be downloaded from {url} ({cause}). Put {file} in the "
            f"folder that the environment variable GLMLITE_DATA names (now {users_folder or 'not set'})."
            + (f" Or work offline with simulated data: datasets.load({stand_in!r})." if stand_in else "")
        ) from error
