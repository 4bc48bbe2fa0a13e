"""What a messy file leaves in a table, and the cure for each.

The checks of text look only at its distinct values, so they cost nothing per row and hold for partitions too.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import pandas as pd

from glmlite.errors import GlmliteError, did_you_mean
from glmlite.formula.syntax import backticked
from glmlite.formula.values import is_number, sample

_is_gap_marker = re.compile(
    r"[-–—?.*\s]*|n[/.]?a\.?|<na>|nan|null|nil|missing|\\n|#.+[!?]|#n/a", re.IGNORECASE
).fullmatch
_SEPARATORS = {";": '";"', "\t": '"\\t"', "|": '"|"', ",": '","', " ": 'r"\\s+"'}
_FEW_LEVELS = 10
_HEADER_DEPTH = 10

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF|kr\.?)"
_is_dressed_number = re.compile(
    rf"\s*[=(']?\"?[-+−]?{_CURRENCY}?\s?[-+−]?(\d{{1,3}}([,.'’\s]\d{{2,3}})*[,.'’\s]\d{{3}}|\d+)?([.,]\d+)?(?<=\d)"
    rf"([eE][-+]?\d+)?\s?(%|{_CURRENCY}|-)?[\")]?\s*"
).fullmatch
_is_band = re.compile(r"[<>≤≥]=?\s*\d+|\d+\s*(\+|%|[-–]\s*\d+|(or\s*)?more)").fullmatch
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_is_date = re.compile(
    rf"\s*(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/])\d\d?\3\d\d(\d\d)?|\d\d?\.\d\d?\.\d{{4}}"
    rf"|\d\d?[- ]{_MONTH}[- ]\d\d(\d\d)?|{_MONTH} \d\d?,? \d{{4}})([ T]\d\d?:\d\d.*)?\s*",
    re.IGNORECASE,
).fullmatch


def why_absent(name: str, names: Sequence[str], frame: pd.DataFrame | None) -> str:
    """A sentence, with a leading space, on why a table lacks a column and what to do."""
    for other in names:
        if other.strip("\ufeff \t\xa0\"'") == name:
            return f" It has {other!r}: clean the names, as with data.columns = data.columns.str.strip()."
    for separator, spelled in _SEPARATORS.items() if len(names) <= 2 else ():
        for other in names:
            if separator in other and name in (part.strip("\"' ") for part in other.split(separator)):
                return f" It has one column {other[:60]!r}: read the file with sep={spelled}."
    if frame is not None:
        if name in frame.index.names:
            return " That is the name of its index: make it a column with data.reset_index()."
        for position, row in enumerate(frame.head(_HEADER_DEPTH).itertuples(name=None)):
            labels = row[0] if isinstance(row[0], tuple) else row[:1]
            cells = (cell for cell in (*labels, *row[1:]) if isinstance(cell, str))
            if any(name in map(str.strip, re.split("[;\t,|]", cell)) for cell in cells):
                return (
                    f" The name stands in row {position + 1} of the data, under the header {sample(names, 3)}."
                    " If a title comes before the header, read the file with skiprows= or header=."
                )
    if hint := did_you_mean(name, names):
        return hint
    return f" Its columns are {sample(names, 12) or 'none'}. Any other value goes in env={{{name!r}: ...}}."


@lru_cache(maxsize=64)
def check_labels(name: str, labels: tuple[str, ...]) -> None:
    """Refuse text in which one label is spelled in several ways."""
    spellings: dict[str, list[str]] = {}
    for label in labels:
        spellings.setdefault(_folded(label), []).append(label)
    if twins := next((group for group in spellings.values() if len(group) > 1), None):
        if len({twin.strip().casefold() for twin in twins}) == 1:
            difference, cure = f"letter case or surrounding space: {sample(twins)}", ".str.strip().str.lower()"
        else:
            difference, cure = f"how Unicode spells them: {twins[:5]!a}", '.str.normalize("NFKC") or .replace'
        raise GlmliteError(
            f"The column {name!r} has labels that differ only in {difference}."
            f" Make them one, as with data[{name!r}]{cure}.{_if_meant(name)}"
        )


def _folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).strip().strip("\0\u200b\ufeff").casefold()


@lru_cache(maxsize=64)
def check_factor(name: str, labels: tuple[str, ...]) -> None:
    """Refuse text that would become a factor although it is numbers or dates, or is spelled unevenly."""
    words = [label for label in labels if not is_number(label)]
    dressed = [word for word in words if _is_dressed_number(word)]
    odd = [word for word in words if not _is_dressed_number(word)]
    dates = [word for word in words if _is_date(word)]
    if dates and _are_few([word for word in words if not _is_date(word)], len(dates)) and len(dates) > len(labels) / 2:
        raise GlmliteError(
            f"The column {name!r} holds dates as text, such as {sample(dates, 2)}, and each would become a level."
            f" Convert it with pandas.to_datetime.{_if_meant(name)}"
        )
    are_bands = len(labels) <= _FEW_LEVELS and all(map(_is_band, words))  # such as 0, 1, 2, 3+
    if words and not are_bands and _are_few(odd, len(labels) - len(odd)):
        raise GlmliteError(
            f"The column {name!r} is numbers, but was read as text {_cause(name, odd, dressed)}{_if_meant(name)}"
        )
    check_labels(name, labels)


def _are_few(odd: list[str], n_regular: int) -> bool:
    unexplained = sum(not _is_gap_marker(label.strip()) for label in odd)
    return n_regular > 0 and unexplained <= min(n_regular / 2, max(5, n_regular / 10))


def _cause(name: str, odd: list[str], dressed: list[str]) -> str:
    cures = []
    if name in odd:
        cures.append("Drop the rows that repeat the header.")
    elif odd:
        cures.append(f"Correct the entries, or read the file with na_values={odd[:5]!r}.")
    if any(re.search(r"\d[,'’\s]\d", label) for label in dressed):
        cures.append('Read the file with decimal="," or thousands=",", whichever it uses.')
    if any(re.search(r"[^-+\d,.\seE]|-$", label) for label in dressed):
        cures.append("Remove the signs with .str.replace, and convert it with pandas.to_numeric.")
    cure = " ".join(cures) or 'Convert it with .str.normalize("NFKC") and pandas.to_numeric.'
    return f"because of {sample(odd[:4] + dressed, 6)}. {cure}"


def _if_meant(name: str) -> str:
    return f" If these are meant as levels, write factor({backticked(name)})."
