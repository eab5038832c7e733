"""Unicode strings: a cursor that moves both ways, delimiters and literals as constants, and numbers and dates."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from asp_playgol import Domain
from asp_playgol.primitives import Constants, build_domain_arguments, select_names
from asp_playgol.primitives.text import (
    CHARACTER_PRIMITIVES,
    CHARACTER_SEQUENCE_PHRASES,
    CHARACTER_SHORTCUTS,
    FIELD_SEPARATOR,
    TEXT_OPERANDS,
    TextState,
    compute_output_anomaly_cost,
    format_text_state,
    get_token_pattern,
    is_alphanumeric,
    is_same_position,
    parse_text_state,
    sample_text,
    split_text_examples,
)
from asp_playgol.primitives.values import VALUE_PRIMITIVES, invert_write_text, propose_operands, propose_test_constants

MAX_CHARACTER_DELIMITERS = 8
MAX_LONG_DELIMITERS = 4
MAX_CHEAP_LITERALS = 25
MAX_LONG_LITERALS = 5
DELIMITER_TESTS = select_names(CHARACTER_PRIMITIVES, constant_kind="delimiter")
WORD = re.compile(r"[^\W_]+")
FIRST_WORD = re.compile(r"[-+]?([^\W_]+)")
LAST_WORD = re.compile(r"([^\W_]+)$")
# Runs and pairs of punctuation, and words with the punctuation that follows or precedes them.
LONG_DELIMITERS = [re.compile(regex) for regex in (r"(\W{2,})", r"(?=(\W\W))", r"([^\W\d]+\W+)", r"(\W+[^\W\d]+)")]


def propose_character_delimiters(inputs: Sequence[str], outputs: Sequence[str]) -> dict[str, int]:
    """Return punctuation, which is cheaper the more `inputs` have it, and the letters and digits that all have."""
    input_counts = Counter(char for text in inputs for char in dict.fromkeys(text))
    costs = {}
    for char, count in input_counts.items():
        if is_alphanumeric(char):
            if count == len(inputs) > 2:
                costs[char] = 7 if char.isupper() else 9
        elif count == len(inputs):
            costs[char] = 0
        else:
            costs[char] = 2 if 2 * count > len(inputs) else 4
    # A padding character, such as a leading zero, marks where the output starts.
    examples = zip(inputs, outputs, strict=False)
    padding = {text[0] for text, output in examples if output and text != output == text.lstrip(text[:1])}
    if len(padding) == 1:
        [char] = padding
        costs[char] = min(costs.get(char, 2), 2)

    def rank_delimiter(char: str) -> tuple[int, str]:
        is_mostly_adjacent = 2 * sum(map(partial(is_adjacent_to_output, char), inputs, outputs)) >= len(inputs)
        return costs[char] - 3 if outputs and is_mostly_adjacent else costs[char], char

    return {char: costs[char] for char in sorted(costs, key=rank_delimiter)[:MAX_CHARACTER_DELIMITERS]}


def propose_long_delimiters(inputs: Sequence[str], outputs: Sequence[str]) -> dict[str, int]:
    """Return the delimiters of several characters, such as `id=`, that are adjacent to a word of every output."""
    if not outputs:
        return {}
    candidates = {match[1] for regex in LONG_DELIMITERS for match in regex.finditer(inputs[0][:1000])}
    adjacent = [text for text in sorted(candidates) if all(map(partial(is_adjacent_to_output, text), inputs, outputs))]
    return dict.fromkeys(adjacent[:MAX_LONG_DELIMITERS], 2)


def is_adjacent_to_output(delimiter: str, input_text: str, output: str) -> bool:
    """Return whether `delimiter` directly precedes or follows, in `input_text`, a word of `output`."""
    output_words = set(WORD.findall(output.lower()))
    fields = input_text.lower().split(delimiter.lower())
    neighbors = [LAST_WORD.search(field[-40:]) for field in fields[:-1]]
    neighbors += [FIRST_WORD.match(field) for field in fields[1:]]
    return any(match and match[1] in output_words for match in neighbors)


def find_common_substrings(outputs: Sequence[str]) -> list[str]:
    """Return the maximal substrings that all `outputs` contain."""
    shortest = min(outputs, key=len)
    substrings = []
    end = 0
    for start in range(len(shortest)):
        previous_end = end = max(end, start)
        while end < len(shortest) and all(shortest[start : end + 1] in output for output in outputs):
            end += 1
        if end > previous_end:
            substrings.append(shortest[start:end])
    return substrings


def propose_literals(inputs: Sequence[str], outputs: Sequence[str]) -> dict[str, int]:
    """Return the constants of `write_text`. A word that every input has costs more, and a part of one more still."""
    literals = {char for output in outputs for char in output if not is_alphanumeric(char)}
    for text in find_common_substrings(outputs):
        # The character at either end may be common to the outputs by chance.
        literals |= {text, text[1:], text[:-1], text[1:-1]}
        for index in range(1, min(len(text), 200)):
            if is_alphanumeric(text[index - 1]) != is_alphanumeric(text[index]):
                literals |= {text[:index], text[index:]}
    lower_inputs = [text.lower() for text in inputs]
    words_by_output = [set(WORD.findall(output)) for output in outputs]

    def compute_word_cost(word: str) -> int:
        if not all(word.lower() in text for text in lower_inputs):
            return min(2 * len(word), 8)
        is_whole_word = all(word in words for words in words_by_output)
        return min(12 + 4 * len(word), 40) + (0 if is_whole_word else 15)

    def compute_literal_cost(text: str) -> int:
        is_in_all_outputs = all(text in output for output in outputs)
        return max(map(compute_word_cost, WORD.findall(text)), default=0) + (0 if is_in_all_outputs else 3)

    costs = {text: compute_literal_cost(text) for text in literals if text and text != FIELD_SEPARATOR}
    ranked = sorted(costs, key=lambda text: (costs[text], -len(text), text))
    longest = sorted(ranked[MAX_CHEAP_LITERALS:], key=lambda text: -len(text))[:MAX_LONG_LITERALS]
    return {text: costs[text] for text in ranked[:MAX_CHEAP_LITERALS] + longest}


def propose_text_constants(states: Sequence[TextState], outputs: Sequence[str]) -> Constants:
    inputs = [text for text, _, _ in states]
    delimiters = propose_character_delimiters(inputs, outputs) | propose_long_delimiters(inputs, outputs)
    literals = propose_literals(inputs, outputs) if outputs else {}
    return {**dict.fromkeys(DELIMITER_TESTS, delimiters), "write_text": literals}


def domain() -> Domain:
    return Domain(
        **build_domain_arguments(
            [*CHARACTER_PRIMITIVES, *VALUE_PRIMITIVES],
            phrases=CHARACTER_SEQUENCE_PHRASES,
            inverses={"write_text": invert_write_text},
            operands=TEXT_OPERANDS,
        ),
        constants=propose_text_constants,
        query_constants=propose_operands,
        test_constants=propose_test_constants,
        split=split_text_examples,
        reached=is_same_position,
        writes_text=True,
        read=parse_text_state,
        show=format_text_state,
        sample_input=sample_text,
        oddness=compute_output_anomaly_cost,
        shape=lambda state: get_token_pattern(state[0]),
        shortcuts=CHARACTER_SHORTCUTS,
    )
