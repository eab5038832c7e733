"""The regular expressions for the tokens that value primitives count, test and look up."""

COUNTABLE_REGEXES = {
    "characters": r"[^\x1f]",
    "non-blanks": r"\S",
    "words": r"\S+",
    "letters": r"[^\W\d_]",
    "digits": r"\d",
    "capitals": "[A-ZÀ-ÖØ-Þ]",
}
"""The constants of `read_count` that name a class of tokens. Any other constant is counted literally."""
WORD_REGEX = r"[^\W\d_]+|\d+"
"""A word for `has_word` and `look_up_word`: a run of letters, or a run of digits."""
