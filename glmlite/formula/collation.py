"""The order in which R sorts text in an English locale, whatever this machine's locale is."""

import sys
import unicodedata
from collections.abc import Callable

_SYMBOLS = "\t\n\r _-‐–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%‰`´^°©®+±÷×<=>¬|~−≤≥¢$£¥€"
_LIGATURES = {"æ": "ae", "œ": "oe", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h"}
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0327\u0328\u0304"


class _Translation(dict[int, str]):
    """A table for `str.translate` that is filled as characters are met."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self.rule = rule

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self.rule(chr(code)))


def _decomposed(character: str) -> str:
    small = character.lower()
    return small if small in _SYMBOLS else unicodedata.normalize("NFKD", _LIGATURES.get(small, small))


def _rank(character: str) -> str:
    """Symbols come first, then digits, then letters."""
    if character in _SYMBOLS:
        return chr(_SYMBOLS.index(character))
    if character.isalnum():
        return chr(min(len(_SYMBOLS) + 1 + ord(character), sys.maxunicode))
    return chr(len(_SYMBOLS)) + character


def _letters(character: str) -> str:
    return "".join(_rank(part) for part in _decomposed(character) if not unicodedata.combining(part))


def _accent(character: str) -> str:
    marks = filter(unicodedata.combining, _decomposed(character))
    ranks = "".join(chr(_ACCENTS.find(mark) + 1 or ord(mark)) for mark in marks)
    return ranks or chr(len(_ACCENTS) + 1 if character.lower() in _LIGATURES else 0)


_BY_LETTER = _Translation(_letters)
_BY_ACCENT = _Translation(_accent)
_BY_CASE = _Translation(lambda character: "b" if character.isupper() else "a")


def collation_key(text: str) -> tuple[str, str, str, str]:
    """Letters decide first, then accents, then case, with small letters ahead."""
    return text.translate(_BY_LETTER), text.translate(_BY_ACCENT), text.translate(_BY_CASE), text
