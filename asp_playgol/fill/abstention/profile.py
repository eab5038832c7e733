"""The profile of the labeled rows: their values of a few syntactic properties, and how novel another row is.

Exported modules contain a copy of this code, so it depends only on the standard library and on token patterns.
"""

import math
import re
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence

from asp_playgol.fill.features.tokens import VALUE_PLACEHOLDER
from asp_playgol.fill.features.transformation import (
    CHANGES_INPUT,
    PLURAL_AFTER_ONE,
    SPLITS_NAME,
    WORD_FEATURES,
    extract_transformation_features,
    has_plural_after_one,
)
from asp_playgol.io.tables.fields import FIELD_SEPARATOR
from asp_playgol.primitives.text import classify_characters, get_coarse_pattern

type Features = dict[str, float]
"""The non-zero risk features of a cell, by name."""
type _Properties = Mapping[str, Callable[[str], set[Hashable]]]
"""By feature name: a function from a pattern to its values of one property."""

TEXT_PROGRAM, VALUE_PROGRAM, CLASSIFIER, LOOKUP = "text", "value", "classifier", "lookup"
NEW_TRANSFORMATION = "text: transformation"
_DIGITS = "text: answer digits"
_TEXT_INPUT_PROPERTIES: _Properties = {
    "text: input token pattern": lambda pattern: {pattern},
    "text: input coarse pattern": lambda pattern: {get_coarse_pattern(pattern)},
}
_VALUE_INPUT_PROPERTIES: _Properties = {
    "value: input token pattern": lambda pattern: {pattern},
    "value: input layout": lambda pattern: {re.sub("[Aa0]+", "w", pattern)},
    "value: input symbols": lambda pattern: set(re.findall("[^Aa0]", pattern)),
    "value: input value counts": lambda pattern: {
        tuple(cell.count(VALUE_PLACEHOLDER) for cell in pattern.split(FIELD_SEPARATOR))
    },
}
_COPIED_TEXT_PROPERTIES: _Properties = {
    "text: answer classes": lambda classes: set(re.findall("[Aa0]", classes)),
    "text: answer digit separators": lambda classes: set(re.findall("(?<=0)[^Aa0](?=0)", classes)),
}
_ANSWER_PROPERTIES: dict[str, _Properties] = {
    TEXT_PROGRAM: {
        "text: answer coarse pattern": lambda classes: {get_coarse_pattern(classes)},
        _DIGITS: lambda classes: {tuple(re.findall("0+", classes))},
        **_COPIED_TEXT_PROPERTIES,
        "text: answer whitespace": lambda classes: set(re.findall(r"^\s|\s\s|\s$", classes)),
    },
    VALUE_PROGRAM: {"value: answer length": lambda classes: {len(classes)}},
    CLASSIFIER: _COPIED_TEXT_PROPERTIES,  # a case may copy text
    LOOKUP: {},
}


class PatternProfile:
    """The values of `properties` among the `patterns` of `row_count` labeled rows."""

    def __init__(self, properties: _Properties, patterns: Sequence[str], row_count: int) -> None:
        self._entries = []
        for name, get_values in properties.items():
            value_sets = {frozenset(get_values(pattern)) for pattern in patterns}
            # An estimate of the probability that another row repeats the values of a labeled row.
            repeat_probability = 1 - len(value_sets) / (max(row_count, len(value_sets)) + 1)
            self._entries.append((name, get_values, frozenset().union(*value_sets), repeat_probability))

    def measure_novelty(self, pattern: str) -> Features:
        """Return, for each property with a new value in `pattern`, the probability that a row has no new value."""
        return {
            name: repeat_probability
            for name, get_values, labeled_values, repeat_probability in self._entries
            if not get_values(pattern) <= labeled_values
        }


class LabelProfile:
    """Compares a row with the labeled rows, which the first arguments, fields of `AbstentionEvidence`, summarize.

    `program_kind` selects the properties, since a correct answer that is computed often has a new pattern.
    """

    def __init__(
        self,
        input_patterns: Sequence[str],
        masked_outputs: Sequence[str],
        transformation_features: Collection[str],
        program_kind: str,
    ) -> None:
        self._copies_text = program_kind == TEXT_PROGRAM
        input_properties = _TEXT_INPUT_PROPERTIES if self._copies_text else _VALUE_INPUT_PROPERTIES
        self._inputs = PatternProfile(input_properties, input_patterns, len(masked_outputs))
        self._answers = PatternProfile(_ANSWER_PROPERTIES[program_kind], masked_outputs, len(masked_outputs))
        self._transformation_features = transformation_features
        self._digit_scale = math.log2(1 + min(output.count("0") for output in masked_outputs))

    def measure_input_novelty(self, token_pattern: str) -> Features:
        """Return the features in which an input with `token_pattern` differs from the labeled inputs."""
        return self._inputs.measure_novelty(token_pattern)

    def measure_answer_novelty(self, text: str, answer: str) -> Features:
        """Return the features in which `answer`, and its derivation from the input `text`, differ from the labels."""
        features = self._answers.measure_novelty(classify_characters(answer))
        if _DIGITS in features:  # many digits in one layout are a format, as of a date or a phone number
            features[_DIGITS] *= self._digit_scale
        if has_plural_after_one(text, answer) and PLURAL_AFTER_ONE not in self._transformation_features:
            features[PLURAL_AFTER_ONE] = 1
        if self._copies_text:
            new_phrases = extract_transformation_features(text, answer).difference(self._transformation_features)
            if new_phrases & WORD_FEATURES:
                features[NEW_TRANSFORMATION] = 1
            if new_phrases - WORD_FEATURES - {CHANGES_INPUT, PLURAL_AFTER_ONE}:
                features["text: boundary"] = 1
            if SPLITS_NAME in new_phrases:
                features[SPLITS_NAME] = 1
        return features
