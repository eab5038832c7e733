"""The removal of accents from Latin letters."""

import unicodedata

BASE_LETTERS = {
    **{
        chr(code): unicodedata.normalize("NFD", chr(code))[0]
        for code in range(0xC0, 0x250)
        if unicodedata.normalize("NFD", chr(code))[0].isascii()
    },
    **dict(zip("øØłŁđĐ\N{LATIN SMALL LETTER DOTLESS I}", "oOlLdDi", strict=True)),
    **{"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE"},
    **dict.fromkeys(map(chr, range(0x300, 0x370)), ""),
}
TRANSLITERATIONS = {
    "plain": BASE_LETTERS,
    "german": BASE_LETTERS | {"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"},
}


def remove_accents(text: str, transliteration: str) -> str:
    """Return `text` without accents. An unknown `transliteration` is treated as `plain`."""
    letters = TRANSLITERATIONS.get(transliteration, BASE_LETTERS)
    return text if text.isascii() else "".join([letters.get(char, char) for char in text])
