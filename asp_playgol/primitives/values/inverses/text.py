"""The inverses of the steps that look up, skip or transliterate text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from asp_playgol.domain.deduction import (
    BITS_PER_COST,
    MARGIN_BITS,
    UNUSUAL_BITS,
    Outputs,
    Subproblem,
    Witness,
    measure_outputs,
)
from asp_playgol.primitives.text import FIELD_SEPARATOR, get_common_prefix
from asp_playgol.primitives.text.accents import TRANSLITERATIONS, remove_accents
from asp_playgol.primitives.values.inverses.labels import extract_label, measure_partition, split_words
from asp_playgol.primitives.values.inverses.subproblems import get_inputs, is_parsable_start
from asp_playgol.primitives.values.lookup_tables import normalize_lookup_key, serialize_lookup_table

_MIN_QUERY_COVERAGE = 0.2
"""A table without repeated keys is proposed if it covers more than this fraction of the queries."""


def _is_start(subproblem: Subproblem) -> bool:
    return isinstance(subproblem.specification, Outputs) and is_parsable_start(subproblem)


def invert_skip_optional(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield a word such as `www.` that precedes the output in several inputs, but not in all."""
    inputs, outputs = get_inputs(subproblem), subproblem.outputs
    if _is_start(subproblem) and all(outputs) and all(map(str.__contains__, inputs, outputs)):
        preceding_texts = (text.partition(output)[0] for text, output in zip(inputs, outputs, strict=True))
        prefixes = Counter(word for text in preceding_texts for word in re.findall(r"[^\W\d]{1,20}\W{1,20}$", text))
        for prefix, count in prefixes.items():
            if 1 < count == sum(prefix in text for text in inputs) < len(inputs):
                yield Witness(prefix, 0, saved_bits=measure_outputs(outputs))


def invert_read_unaccented(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the transliterations that change the inputs in different ways, if no output has an accent."""
    inputs, outputs = get_inputs(subproblem), subproblem.outputs
    if _is_start(subproblem) and all(remove_accents(output, "plain") == output for output in outputs):
        readings = {tuple(remove_accents(text, name) for text in inputs): name for name in reversed(TRANSLITERATIONS)}
        readings.pop(inputs, None)
        yield from (Witness(name, 0, saved_bits=measure_outputs(outputs)) for name in readings.values())


def invert_look_up_cell(subproblem: Subproblem) -> Iterator[Witness]:
    if _is_start(subproblem):
        texts = (state[0] for state in (*subproblem.states, *subproblem.queries))
        rows = [list(map(normalize_lookup_key, text.split(FIELD_SEPARATOR))) for text in texts]
        for index in range(min(map(len, rows[: len(subproblem.states)]))):
            yield from _invert_lookup(subproblem, rows, index, is_whole=len(rows[0]) == 1)


def invert_look_up_word(subproblem: Subproblem) -> Iterator[Witness]:
    if _is_start(subproblem):
        rows = [split_words(state[0]) for state in (*subproblem.states, *subproblem.queries)]
        for index in (0, 1, 2, -1, -2) if max(map(len, rows)) > 1 else ():
            yield from _invert_lookup(subproblem, rows, index, is_whole=False)


def _invert_lookup(
    subproblem: Subproblem, rows: Sequence[Sequence[str]], index: int, *, is_whole: bool
) -> Iterator[Witness]:
    """Yield the table from the key at `index` of `rows` to the output if `is_whole`, and otherwise to its label."""
    inputs, outputs = get_inputs(subproblem), subproblem.outputs
    all_keys = [row[index] if -len(row) <= index < len(row) else None for row in rows]
    keys, query_keys = all_keys[: len(inputs)], all_keys[len(inputs) :]
    values = list(outputs) if is_whole else _remove_common_words(list(map(extract_label, inputs, outputs)))
    entries = {key: value for key, value in zip(keys, values, strict=True) if key is not None}
    if [entries.get(key or "") for key in keys] != values or not (is_whole or (len(set(values)) > 1 and all(values))):
        return
    if len(entries) == len(keys) and sum(key in entries for key in query_keys) <= _MIN_QUERY_COVERAGE * len(query_keys):
        return
    other_words = [set(split_words(text)) - set(split_words(key or "")) for text, key in zip(inputs, keys, strict=True)]
    if not is_whole:
        if any(
            len(word) > 2 and word in words
            for words, value in zip(other_words, values, strict=True)
            for word in split_words(value)
        ):
            return  # the table would memorize the rest of its row
        is_only_source = all(
            words <= set(split_words(output)) for words, output in zip(other_words, outputs, strict=True)
        )
        # Otherwise the values must be more compressible given the keys than given one value for each key.
        saved_bits = measure_partition(values, keys) - measure_partition(list(entries.values()), list(entries))
        if not is_only_source and (all(map(str.isdigit, entries)) or saved_bits < MARGIN_BITS / 2):
            return
    bits = sum(UNUSUAL_BITS + 2 * BITS_PER_COST * len(value) for value in entries.values())
    yield Witness(serialize_lookup_table(entries), bits, saved_bits=bits + measure_outputs(values))


def _remove_common_words(labels: Sequence[str]) -> list[str]:
    """Return `labels` without the whole words with which all of them start."""
    shared = re.sub(r"\w+$", "", get_common_prefix(labels))
    return [label.removeprefix(shared) for label in labels]
