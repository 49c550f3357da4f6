"""Labels reduced to what does not vary between the people who write them."""

import pandas as pd

ACCENTS = "[\u0300-\u036f]"
# Letters that Unicode does not take apart into a base and an accent.
LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}
APOSTROPHES = "['`´‘’ʻʼ]"
PUNCTUATION = '[\\s.,:;/_*"“”()\\[\\]\u2010-\u2015-]+'


def loose(labels: pd.Series) -> pd.Series:
    """Labels without what spreadsheets and typists change: case, spacing, leading zeros."""
    labels = labels.str.lower().str.replace(r"\s+", " ", regex=True)
    return labels.str.replace(r"^0+(\d+)$", r"\1", regex=True)


def is_worded(labels: pd.Series) -> pd.Series:
    return ~labels.str.fullmatch(r"[\d\s.,:/+_-]*")


def plain(names: pd.Series) -> pd.Series:
    """Words in lower case, without accents or punctuation."""
    names = names.str.replace(APOSTROPHES, "", regex=True).str.normalize("NFKD").str.lower()
    names = names.str.replace(ACCENTS, "", regex=True)
    for letter, usual in LETTERS.items():
        names = names.str.replace(letter, usual)
    return names.str.replace(PUNCTUATION, " ", regex=True).str.strip()


def joined(words: pd.Series) -> pd.Series:
    """Without spaces, as in De Kalb and DeKalb. Those between digits stay: 1 12 is not 11 2."""
    return words.str.replace(r"(\D) ", r"\1", regex=True).str.replace(r" (\D)", r"\1", regex=True)
