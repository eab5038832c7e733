"""The inverses of the steps that write a number or a duration: the formats, and the numbers that they require."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations, pairwise, product

from asp_playgol.domain.deduction import (
    MARGIN_BITS,
    TIE_BITS,
    UNUSUAL_BITS,
    Intervals,
    Outputs,
    Span,
    Subproblem,
    Unexplained,
    Witness,
    measure_outputs,
)
from asp_playgol.primitives.dates import expand_pattern, format_duration_field
from asp_playgol.primitives.dates.durations import SECONDS_PER_UNIT
from asp_playgol.primitives.numbers import (
    DEFAULT_NUMBER_STYLE,
    NumberMatch,
    find_numbers,
    format_number,
    get_ordinal_suffix,
)
from asp_playgol.primitives.numbers.signs import CURRENCY_SYMBOLS
from asp_playgol.primitives.text import get_coarse_pattern, get_common_prefix
from asp_playgol.primitives.values.inverses.reading import add_lenient_styles, measure_number_styles
from asp_playgol.primitives.values.inverses.subproblems import (
    RoundedNumbers,
    get_column,
    get_inputs,
    get_numbers,
    is_parsable_start,
)
from asp_playgol.primitives.values.state import get_register_number

_SEPARATORS = {"1,234.5": ",.", "1.234,5": ".,", "1 234,5": " ,", "1 234.5": " .", "1234": ("", "")}
"""The group and decimal separators of each style that an output may have."""
_MAX_SLOTS = 4
_MAX_DECIMALS = 10
_VARIANT_BITS = MARGIN_BITS - 2 * TIE_BITS
"""The bits of a format that no example calls for, but that a query may."""
_DURATION_UNITS = ("day", "hour", "minute", "second")

type _Slot = tuple[NumberMatch, ...]
"""One number of each output."""


def invert_write_number(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the formats of each number of the outputs, or else the examples whose outputs have the same layout."""
    if isinstance(subproblem.specification, Unexplained) and is_parsable_start(subproblem):
        yield from _group_layouts(subproblem)
    if not _is_writing_start(subproblem):
        return
    yield from _invert_scaled_formats(subproblem)
    for slot, style, copying_styles in _enumerate_slots(subproblem):
        formats = _measure_formats(subproblem, slot, style)
        if copying_styles and not _is_integer_part(subproblem, copying_styles):
            first_input = subproblem.states[0][0]
            added_marks = {"_", "t", *CURRENCY_SYMBOLS} - set(CURRENCY_SYMBOLS).intersection(first_input)
            formats = {name: bits for name, bits in formats.items() if added_marks.intersection(name)}
        if formats:
            unit = Fraction(f"1e-{min(map(_count_decimals, formats))}")
            numbers = [match.value for match in slot]
            target = RoundedNumbers(numbers, unit / 2, expected=numbers)
            yield from (Witness(name, bits, target, _get_span(slot)) for name, bits in formats.items())


def invert_copy_number(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the style of a copied number. A plain run of digits is left to the character primitives."""
    if not (subproblem.is_initial and _is_writing_start(subproblem)):
        return
    for slot, _, styles in _enumerate_slots(subproblem):
        whole_numbers = find_numbers(subproblem.outputs[0], DEFAULT_NUMBER_STYLE)
        if any(match != slot[0] and _contains_match(match, slot[0]) for match in whole_numbers):
            continue
        for style in list(styles)[:1]:
            texts = (text[start:end] for text in get_column(subproblem) for start, end, _ in find_numbers(text, style))
            if not all(map(str.isdigit, texts)):
                saved_bits = measure_outputs(_get_span(slot).slice_outputs(subproblem.outputs))
                variants = add_lenient_styles({style: styles[style]}, subproblem, find_numbers)
                yield from (Witness(name, bits, saved_bits=saved_bits) for name, bits in variants.items())


def _is_writing_start(subproblem: Subproblem) -> bool:
    """Return whether a span is to be written from the initial states, or from a number that was just written."""
    if not isinstance(subproblem.specification, Outputs) or subproblem.calls:
        return False
    return is_parsable_start(subproblem) or bool(get_numbers(subproblem))


def _contains_match(outer: NumberMatch, inner: NumberMatch) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _get_span(slot: Sequence[NumberMatch]) -> Span:
    return Span(tuple(match.start for match in slot), tuple(match.end for match in slot))


def _find_output_numbers(subproblem: Subproblem, style: str) -> list[list[NumberMatch]]:
    """Return the numbers in `style` of each output that are yet to be written."""
    assert isinstance(subproblem.specification, Outputs)
    pairs = zip(subproblem.outputs, subproblem.specification.offsets, strict=True)
    return [[match for match in find_numbers(output, style) if match.end > offset] for output, offset in pairs]


def _enumerate_slots(subproblem: Subproblem) -> Iterator[tuple[_Slot, str, dict[str, float]]]:
    """Yield each slot, its style, and the styles that find its text in every input, with their bits."""
    inputs, seen_slots, copied_slots = get_inputs(subproblem), set[_Slot](), list[_Slot]()
    input_styles = measure_number_styles(inputs, get_column(subproblem))
    codes = [" ".join(re.findall("[0-9]{7,}", text)) for text in inputs]  # such as phone numbers
    for style in _SEPARATORS:
        rows = _find_output_numbers(subproblem, style)
        slot_count = min(*map(len, rows), _MAX_SLOTS)
        for index in (*range(slot_count), *range(-slot_count, 0)):
            slot = tuple(row[index] for row in rows)
            is_copied_part = any(_contains_match(copy[0], slot[0]) for copy in copied_slots)
            if slot in seen_slots or is_copied_part:
                continue
            seen_slots.add(slot)
            texts = _get_span(slot).slice_outputs(subproblem.outputs)
            styles = {name: bits for name, bits in input_styles.items() if _has_copies(inputs, texts, name)}
            if styles:
                copied_slots.append(slot)
            if styles or slot_count == 1 or not all(map(str.__contains__, codes, texts)):
                yield slot, style, styles


def _has_copies(inputs: Sequence[str], texts: Sequence[str], style: str) -> bool:
    """Return whether each of `texts` is a number of its input in `style`, all at one index from either end."""
    indexes = []
    for input_text, text in zip(inputs, texts, strict=True):
        matches = find_numbers(input_text, style)
        copies = [index for index, match in enumerate(matches) if input_text[match.start : match.end] == text]
        labels = (input_text[: matches[index].start].rstrip()[-1:] for index in copies)
        indexes.append({*copies, *(index - len(matches) for index in copies), *labels})
    return bool(set.intersection(*indexes))


def _is_integer_part(subproblem: Subproblem, copying_styles: dict[str, float]) -> bool:
    """Return whether the copies may be integer parts, such as the 5 of 5.77, which rounding explains too."""
    is_alone = all(len(find_numbers(text, DEFAULT_NUMBER_STYLE)) == 1 for text in get_inputs(subproblem))
    return is_alone and all(copying_styles.values())


def _group_layouts(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the examples with digits as a case, and those among them whose outputs differ only in their numbers."""
    layouts = defaultdict[str, list[int]](list)
    for index, (text, output) in enumerate(zip(get_inputs(subproblem), subproblem.outputs, strict=True)):
        if re.search("[0-9]", text) and re.search("[0-9]", output):
            layouts[get_coarse_pattern(re.sub(r"(?:(?<!\w)-)?[0-9]+(?:[.,][0-9]+)*", "", output))].append(index)
    groups = list(layouts.values())
    for indexes in (sorted(chain(*groups)), *(groups if len(groups) < _MAX_SLOTS else ())):
        if 1 < len(indexes) < len(subproblem.states):
            yield Witness(None, case=tuple(indexes))


def _invert_scaled_formats(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the formats with an exponent, or with the suffix K, M or B."""
    outputs = subproblem.outputs
    if all(re.search(r"\d[eE][-+]?\d", output) for output in outputs):
        style, endings = DEFAULT_NUMBER_STYLE, list(map("".join, product("Ee", ("+00", "+0", "0"))))
    elif len({re.sub(r"[\d.-]", "", output) for output in outputs}) > 1 and re.search(r"\d[KMB]\b", " ".join(outputs)):
        style, endings = "1.2K", ["K"]
    else:
        return
    for slot in zip(*_find_output_numbers(subproblem, style), strict=False):
        numbers = [match.value for match in slot]
        target = Intervals(numbers, max(map(abs, numbers)) / 2, get_register_number)
        digit_formats = ("0", "0.0", "0.00", "0.000", "0.#", "0.##", "0.####")
        for digits, ending, prefix in product(digit_formats, endings, ("", *_find_currencies(outputs[0]))):
            yield Witness(prefix + digits + ending, 2 * TIE_BITS if "#" in digits else 0, target, _get_span(slot))


def _find_currencies(text: str) -> list[str]:
    return [symbol for symbol in CURRENCY_SYMBOLS if symbol in text]


def _count_decimals(number_format: str) -> int:
    decimals = re.search(r"(?:0|(?<!#)#)[.,](?!##0)([0#_]+)", number_format)
    return len(decimals[1]) if decimals else 0


def _measure_formats(subproblem: Subproblem, slot: _Slot, style: str) -> dict[str, float]:
    """Return the formats that reproduce the text of `slot` in every output, with their bits."""
    outputs = subproblem.outputs
    group, mark = _SEPARATORS[style]
    texts = _get_span(slot).slice_outputs(outputs)
    parts = [text.strip(f"()+- {CURRENCY_SYMBOLS}").partition(mark or "\n") for text in texts]
    heads = _measure_integer_formats(subproblem, slot, [part[0] for part in parts], group, mark)
    tails = _measure_decimal_formats(subproblem, [part[2] for part in parts], mark)
    if all(
        output.startswith(get_ordinal_suffix(int(x)), end) for output, (_, end, x) in zip(outputs, slot, strict=True)
    ):
        tails = {"th": 0}
    sign = next((char for char in "(+" if any(char in text for text in texts)), "")
    currencies = _find_currencies(outputs[0][max(slot[0].start - 1, 0) : slot[0].end])
    formats = {}
    for head, tail, prefix in product(heads, tails, ("", *currencies[:1])):
        number_format = sign + prefix + head + tail + (")" if sign == "(" else "")
        written = (format_number(match.value, number_format) for match in slot)
        if all(
            new and new in output and text in new for new, text, output in zip(written, texts, outputs, strict=True)
        ):
            formats[number_format] = heads[head] + tails[tail]
    return dict(sorted(formats.items()))


def _measure_integer_formats(
    subproblem: Subproblem, slot: _Slot, wholes: Sequence[str], group: str, mark: str
) -> dict[str, float]:
    """Return the formats for the integer parts `wholes`: grouped, or padded with zeros or spaces."""
    outputs = subproblem.outputs
    groups = sorted({char for whole in wholes for char in whole if not char.isdigit()})
    width = max((len(whole) for whole in wholes if whole.startswith("0")), default=1)
    heads = {f"#{groups[0]}##0" if groups else "0" * width if all(wholes) else "#": 0.0}
    if "0" in heads and group:
        is_input_grouped = any(re.search(rf"\d[{group}]\d{{3}}", text) for text in get_column(subproblem))
        if is_input_grouped or _find_currencies(outputs[0]):
            heads[f"#{group}##0"] = MARGIN_BITS - TIE_BITS
    spaces = [match.start - len(output[: match.start].rstrip(" ")) for output, match in zip(outputs, slot, strict=True)]
    if len(set(spaces)) > 1 or min(spaces) > 1:
        widest = spaces[0] + len(outputs[0][slot[0].start : slot[0].end].partition(mark or "\n")[0])
        heads |= {"_" * (size - 1) + "0": TIE_BITS for size in (widest, widest - 1) if size > 1}
    return heads


def _measure_decimal_formats(subproblem: Subproblem, decimals: Sequence[str], mark: str) -> dict[str, float]:
    """Return the formats for the fractional parts `decimals`: fixed, optional, or padded with spaces."""
    min_count, max_count = min(map(len, decimals)), max(map(len, decimals))
    if min_count == max_count:
        tails = {mark + "0" * max_count if max_count else "": 0.0}
        input_counts = {
            len(item) for text in get_inputs(subproblem) for item in re.findall(r"(?<=\d)\.\d+", text) or [""]
        }
        may_vary = not _find_currencies(subproblem.outputs[0]) and (len(decimals) <= 2 or len(input_counts) > 1)
        if mark and (may_vary or not max_count):
            tails |= {mark + "#" * size: _VARIANT_BITS for size in (max_count, _MAX_DECIMALS) if size}
        return tails
    fixed_count = max((len(digits) for digits in decimals if digits.endswith("0")), default=0)
    tails = {mark + "0" * min_count + "_" * (max_count - min_count): 2 * TIE_BITS}
    for count, bits in {min_count if min_count <= 2 else fixed_count: _VARIANT_BITS, fixed_count: 0}.items():
        tails |= {mark + "0" * count + "#" * (size - count): bits + TIE_BITS for size in (max_count, max_count + 1)}
        tails[mark + "0" * count + "#" * (_MAX_DECIMALS - count)] = bits
    return tails


def invert_write_duration(subproblem: Subproblem) -> Iterator[Witness]:
    """Yield the patterns that write consecutive numbers of the outputs as consecutive units of one duration."""
    if not _is_writing_start(subproblem):
        return
    outputs, rows = subproblem.outputs, _find_output_numbers(subproblem, "1234")
    slots = list(zip(*rows, strict=False))[: 2 * _MAX_SLOTS]
    for first, last in combinations(range(len(slots)), 2):
        spans = list(map(_get_span, slots[first : last + 1]))
        gaps = [set(Span(left.ends, right.starts).slice_outputs(outputs)) for left, right in pairwise(spans)]
        span = Span(spans[0].starts, spans[-1].ends)
        is_copied = all(map(str.__contains__, get_inputs(subproblem), span.slice_outputs(outputs)))
        if is_copied or not all(len(gap) == 1 and re.fullmatch("(?!,)[:A-Za-z ,]+", min(gap)) for gap in gaps):
            continue
        ending = get_common_prefix([output[end:] for output, end in zip(outputs, span.ends, strict=True)])
        literals = [*map(min, gaps), re.split(r"[\d{}]", ending)[0]]
        for index in range(len(_DURATION_UNITS) - len(spans) + 1):
            units = _DURATION_UNITS[index : index + len(spans)]
            yield from _invert_duration_units(outputs, slots[first : last + 1], units, literals)


def _invert_duration_units(
    outputs: Sequence[str], slots: Sequence[_Slot], units: Sequence[str], literals: Sequence[str]
) -> Iterator[Witness]:
    """Yield the patterns that write each of `slots` in its unit, followed by its literal. The first is a total."""
    sizes = [SECONDS_PER_UNIT[unit] for unit in units]
    totals = [Fraction(math.sumprod([int(match.value) for match in row], sizes)) for row in zip(*slots, strict=True)]
    tolerance = Fraction(sizes[-1], 2)
    target = RoundedNumbers([total + tolerance for total in totals], tolerance, expected=totals)
    span = Span(_get_span(slots[0]).starts, _get_span(slots[-1]).ends)
    letters = [units[0][0].upper(), *(unit[0] for unit in units[1:])]
    is_named = literals[0].strip().lower().startswith(units[0][0])
    for widths in product((1, 2), repeat=len(units)):
        pattern, bits = "", 0 if is_named or units[0] == "hour" else TIE_BITS
        for letter, width, previous, literal in zip(letters, widths, ("", *literals), literals, strict=False):
            pattern += f"{{{letter * width}}}{literal}"
            if (previous == ":") != (width == 2):  # only a field after a colon is usually padded
                bits += UNUSUAL_BITS if previous == ":" else _VARIANT_BITS
        written = (expand_pattern(pattern, total, format_duration_field) or "\n" for total in totals)
        if all(map(str.startswith, outputs, written, span.starts)):
            yield Witness(pattern, bits, target, span)
