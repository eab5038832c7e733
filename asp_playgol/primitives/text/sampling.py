"""Random input strings for play."""

from random import Random
from string import ascii_lowercase, ascii_uppercase, digits

# An item is repeated to raise its probability.
_SEPARATORS = [" ", " ", " ", ",", ",", ", ", ", ", ",,", "  ", ".", "-", " (", ") ", ""]
_PREFIXES = ["", "", "", "", " ", ",", "<"]
_SUFFIXES = ["", "", "", " ", "  ", "    ", ",", ">"]


def sample_text(random: Random) -> str:
    """Return one to seven random words or numbers, with spaces and punctuation between and around them."""
    leading_words = "".join(_sample_word(random) + random.choice(_SEPARATORS) for _ in range(random.randint(0, 6)))
    return random.choice(_PREFIXES) + leading_words + _sample_word(random) + random.choice(_SUFFIXES)


def _sample_word(random: Random) -> str:
    def sample_characters(alphabet: str, max_length: int) -> str:
        return "".join(random.choices(alphabet, k=random.randint(1, max_length)))

    candidates = [
        sample_characters(ascii_lowercase, 6),
        sample_characters(ascii_uppercase, 1) + sample_characters(ascii_lowercase, 5),
        sample_characters(ascii_uppercase, 3),
        sample_characters(digits, 4),
        sample_characters(ascii_lowercase + ascii_uppercase + digits, 6),
    ]
    return random.choice(candidates)
