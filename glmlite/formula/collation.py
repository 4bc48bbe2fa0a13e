"""The order in which R sorts text in an English locale, whatever this machine's locale is."""

import unicodedata
from functools import cache

_SYMBOLS = "\t\n\r _-‐–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%‰`´^°©®+±÷×<=>¬|~−≤≥¢$£¥€"
_LIGATURES = {"æ": "ae", "œ": "oe", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h"}
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0327\u0328\u0304"
_FIRST_OTHER_SYMBOL = len(_SYMBOLS) + 1
_FIRST_LETTER = _FIRST_OTHER_SYMBOL + 0x110000


def collation_key(text: str) -> tuple[list[int], list[int], list[bool], str]:
    """Letters decide first, then accents, then case, with small letters ahead."""
    letters: list[int] = []
    accents: list[int] = []
    capitals: list[bool] = []
    for character in text:
        own_letters, accent, is_capital = _weights(character)
        letters += own_letters
        accents.append(accent)
        capitals.append(is_capital)
    return letters, accents, capitals, text


@cache
def _weights(character: str) -> tuple[list[int], int, bool]:
    small = character.lower()
    parts = unicodedata.normalize("NFKD", _LIGATURES.get(small, small)) if small not in _SYMBOLS else small
    marks = [_ACCENTS.find(part) + 1 or ord(part) for part in parts if unicodedata.combining(part)]
    accent = marks[0] if marks else len(_ACCENTS) + 1 if small in _LIGATURES else 0
    return [_rank(part) for part in parts if not unicodedata.combining(part)], accent, small != character


def _rank(character: str) -> int:
    if character.isalnum():
        return _FIRST_LETTER + ord(character)
    return _SYMBOLS.find(character) + 1 or _FIRST_OTHER_SYMBOL + ord(character)
