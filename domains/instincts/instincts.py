"""The agent's domain: its primitive groups, pretraining tasks and constants. See docs/agent-primitives.md."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from asp_playgol import DomainSpec
from asp_playgol.primitives import Constants, build_domain_arguments, select_names
from asp_playgol.primitives.dialogue import (
    COUNTABLE_CLASSES,
    DIALOGUE_PRIMITIVES,
    NUMBER_PATTERN,
    TOKEN_PATTERN,
    DialogueDomain,
    DialogueState,
    PrimitiveGroup,
    TaskTemplate,
    format_dialogue_state,
    get_question_pattern,
    parse_dialogue_state,
    sample_dialogue_state,
)

MAX_ANCHORS = 8
MAX_CHARACTER_CONSTANTS = 6
# Each constant has the cost that it adds to a call.
OPERAND_COSTS = {
    "add_constant": {"1": 1, "2": 3, "10": 4},
    "subtract_constant": {"1": 1, "2": 3},
    "multiply_constant": {"2": 1, "3": 3, "10": 4},
    "divide_constant": {"2": 2},
    "remainder_constant": {"2": 3, "3": 3, "5": 4, "10": 4},
}
THRESHOLD_COSTS = {"0": 0, **dict.fromkeys(map(str, (1, 2, 3, 4, 5, 6, 7, 9, 10, 49, 50, 99, 100)), 4)}


def with_negations(*test_names: str) -> set[str]:
    """Return `test_names` and the names of their `not_` variants."""
    return {*test_names, *("not_" + name.removeprefix("is_") for name in test_names)}


def has_digits(text: str) -> bool:
    return any(map(str.isdecimal, text))


def has_question_digits(question: str, answer: str) -> bool:
    return has_digits(question)


def has_answer_digits(question: str, answer: str) -> bool:
    return has_digits(answer)


def has_digits_in_both(question: str, answer: str) -> bool:
    return has_digits(question) and has_digits(answer)


def is_answer_number(question: str, answer: str) -> bool:
    return answer.isdecimal()


def is_count_within_output(state: DialogueState, remaining_output: str) -> bool:
    """Return whether the accumulator is at most the next number in `remaining_output`. A count never decreases."""
    _, _, (_, count) = state
    next_number = NUMBER_PATTERN.search(remaining_output)
    return count <= (int(next_number[0]) if next_number else 0)


def is_count_zero_or_output(state: DialogueState, remaining_output: str) -> bool:
    """Return whether the accumulator is 0 or `remaining_output`. If one loop counts, no other value is useful."""
    _, _, (_, count) = state
    return count == 0 or str(count) == remaining_output


WORD_COMPARISONS = set(select_names(DIALOGUE_PRIMITIVES, trait="compares_words"))
NUMBER_READERS = set(select_names(DIALOGUE_PRIMITIVES, trait="reads_number"))
NUMBER_TESTS = set(select_names(DIALOGUE_PRIMITIVES, trait="tests_number"))
DELIMITER_TESTS = select_names(DIALOGUE_PRIMITIVES, constant_kind="delimiter")
JUMPS = {"to_start", "to_end", "next_word", "previous_word", "skip_past"}
POSITIONING = JUMPS | {"hold", "mark", "swap"}
UNIT_MOVES = {"skip1", "back1"}
END_TESTS = with_negations("is_alnum", "at_end")
WORD_SELECTION = POSITIONING | WORD_COMPARISONS | END_TESTS | with_negations("word_ahead", "after_landmark")
WORD_LOOKUP = {"recall"} | with_negations("is_familiar")
CLASS_TESTS = ["is_upper", "is_digit", "is_vowel", "is_same"]
CHARACTER_TESTS = with_negations(*CLASS_TESTS, "is_text", "is_shared", "is_repeated", "is_final")
FILTER_TESTS = sorted(with_negations("is_vowel", "is_shared", "is_digit"))
WORD_WRITERS = {"put", "copy_word"}
SPAN_WRITERS = WORD_WRITERS | {"copy_rest", "copy_until", "write_text"}
CHARACTER_WRITERS = {
    "copy1",
    "upper1",
    "lower1",
    "copy_back",
    "upper_back",
    "peek1",
    "squeeze1",
    "successor1",
    "copy_without",
}
COUNTING = {"count1", "put_number"}
REPETITION = {"take_number", "count_down"} | with_negations("is_zero")
ARITHMETIC = {*NUMBER_READERS, *OPERAND_COSTS, *NUMBER_TESTS, "magnitude", "add_digit", *with_negations("is_digit")}
ARITHMETIC |= {"to_start", "next_word", "previous_word"}

TRANSFORMATION_GROUPS = [
    # Count: in one loop, as part of a longer answer, or up and then down.
    PrimitiveGroup(WORD_SELECTION | {"put_number"}, {"count1", "tally"}, is_answer_number, is_count_zero_or_output),
    PrimitiveGroup(
        JUMPS | END_TESTS | COUNTING | WORD_WRITERS | {"write_text", "add_constant", "multiply_constant"},
        is_applicable=has_answer_digits,
        viable=is_count_within_output,
    ),
    PrimitiveGroup({"next_word", "skip_past", "put_number"}, {"count1", "count_down"}, is_answer_number),
    # Any text: with library loops, word by word, or character by character.
    PrimitiveGroup(
        POSITIONING | SPAN_WRITERS | END_TESTS | with_negations("word_ahead"), WORD_WRITERS | CHARACTER_WRITERS
    ),
    PrimitiveGroup(
        WORD_SELECTION
        | WORD_LOOKUP
        | WORD_WRITERS
        | {"upper1", "copy_back", "upper_back"}
        | with_negations("after_alnum")
    ),
    PrimitiveGroup(
        POSITIONING
        | UNIT_MOVES
        | {"copy1", "upper1", "lower1", "write_text"}
        | END_TESTS
        | CHARACTER_TESTS
        | with_negations("is_later")
    ),
    # Use the numbers of the question: as operands, or as loop counts.
    PrimitiveGroup(ARITHMETIC | {"put_number", "write_text"}, is_applicable=has_digits_in_both),
    PrimitiveGroup(
        POSITIONING | UNIT_MOVES | WORD_WRITERS | REPETITION | {"write_text", "copy1"},
        is_applicable=has_question_digits,
    ),
]
CONDITION_GROUPS = [
    # Test words, numbers or characters.
    PrimitiveGroup(WORD_SELECTION | WORD_LOOKUP | {"skip_held"}),
    PrimitiveGroup(
        {"to_start", "skip_past", *NUMBER_READERS} | with_negations("is_zero"), is_applicable=has_question_digits
    ),
    PrimitiveGroup(ARITHMETIC, is_applicable=has_question_digits),
    PrimitiveGroup(JUMPS | UNIT_MOVES | {"hold"} | END_TESTS | CHARACTER_TESTS),
    # Compare characters: one of each of two words, or in a loop.
    PrimitiveGroup({"next_word", "skip_past", "mark", "skip1"} | with_negations("is_final", "is_same")),
    PrimitiveGroup(
        POSITIONING
        | UNIT_MOVES
        | {"skip_both", "match1", "match_back"}
        | END_TESTS
        | with_negations("after_alnum", "is_final", "is_same", "is_later")
    ),
    # Test a count.
    PrimitiveGroup(
        JUMPS | END_TESTS | {"hold", "count1", "take_number", "subtract_next", *NUMBER_TESTS}, {"count_down", "is_text"}
    ),
]
TASK_TEMPLATES = [
    # Map over a word or the question, forward or backward.
    TaskTemplate(["copy1", "upper1", "lower1", "successor1", "match1", "count1", "skip_held"], ["not_alnum"]),
    TaskTemplate(["upper1", "lower1", "squeeze1", "count1"], ["at_end"]),
    TaskTemplate(["copy_back", "upper_back", "match_back"], ["not_after_alnum"]),
    # Scan until a test holds.
    TaskTemplate(["skip1"], ["is_final", "is_text", "is_repeated", *sorted(with_negations("is_shared", *CLASS_TESTS))]),
    TaskTemplate(["copy1"], ["is_final", "is_vowel", "is_same"]),
    TaskTemplate(["skip_both"], sorted(with_negations("is_same", "is_later"))),
    TaskTemplate(["next_word"], ["has_held", *sorted(with_negations("is_held", "is_familiar")), *CLASS_TESTS]),
    # Fold numbers, or repeat a counted number of times.
    TaskTemplate(["add_next", "multiply_next", "max_next", "min_next"], ["not_number_ahead"]),
    TaskTemplate(["add_digit"], ["not_digit"]),
    TaskTemplate(["count_down"], ["is_zero"], ["skip1", "next_word", "put", "copy1"]),
    # Run an action for each character.
    TaskTemplate(["write_text", "put", "peek1"], ["not_alnum"], ["copy1", "upper1"]),
    TaskTemplate(["copy1"], ["not_alnum"], ["write_text", "swap"]),
    TaskTemplate(["write_text"], ["not_after_alnum"], ["copy_back"]),
    TaskTemplate(["skip1"], ["not_alnum"], ["count_down"]),
    TaskTemplate(["skip1"], ["is_same"], ["tally"]),
    TaskTemplate(["skip1"], ["is_final"], ["peek1"], ["is_upper", "not_repeated", *FILTER_TESTS]),
    TaskTemplate(["skip1"], ["is_final"], ["mark"], ["is_later", "not_later"]),
    TaskTemplate(["skip1"], ["is_final"], ["count_down"], ["is_text"]),
    TaskTemplate(["back1"], ["not_after_alnum"], ["peek1"], ["not_vowel"]),
    TaskTemplate(["skip_both"], ["is_final"], ["tally"], ["is_same", "not_same"]),
    # Run an action for each word.
    TaskTemplate(["recall"], ["not_alnum"], ["skip_held"]),
    TaskTemplate(["mark"], ["is_greater", "not_greater"], ["next_word"]),
    TaskTemplate(["next_word"], ["not_word_ahead"], ["peek1", "upper1", "copy_word", "tally"]),
    TaskTemplate(["next_word"], ["is_held"], ["tally"]),
    TaskTemplate(
        ["next_word"], ["not_word_ahead"], ["tally"], ["is_held", "has_held", "is_greater", "is_longer", *CLASS_TESTS]
    ),
    TaskTemplate(["next_word"], ["not_word_ahead"], ["mark"], sorted(with_negations("is_longer", "is_greater"))),
]


def propose_anchors(
    token_lists: Sequence[list[str]], common_tokens: Sequence[str], is_condition: bool
) -> dict[str, int]:
    """Return the tokens that locate an operand, with their costs. Punctuation varies less than words, and is cheaper.

    Anchors are `common_tokens`. A condition may also depend on a frequent word that only some of `token_lists` have.
    """
    anchors = sorted(common_tokens, key=str.isalnum)
    if is_condition:
        counts = Counter(token for tokens in token_lists for token in dict.fromkeys(tokens) if len(token) > 1)
        anchors += [token for token, count in counts.items() if 3 * count > len(token_lists) + 6]
    costs = {token: 2 if token.isalnum() else 0 for token in anchors}
    return dict(islice(costs.items(), MAX_ANCHORS))


def find_dropped_characters(questions: Sequence[str], outputs: Sequence[str]) -> list[str]:
    """Return the letters and digits that no output contains, and whose number differs between `questions`."""
    output_chars = set("".join(outputs))
    return [
        char
        for char in dict.fromkeys("".join(questions))
        if char.isalnum() and char not in output_chars and len({text.count(char) for text in questions}) > 1
    ]


def select_countable_classes(operands: Sequence[str]) -> list[str]:
    """Return the names of `COUNTABLE_CLASSES`, without those for digits or case if `operands` do not vary in that."""
    excluded_names = set()
    if not any(map(has_digits, operands)):
        excluded_names.add("digit")
    if all(text == text.lower() for text in operands):
        excluded_names |= {"capital", "small"}
    return [name for name in COUNTABLE_CLASSES if name not in excluded_names]


def propose_constants(initial_states: Sequence[DialogueState], outputs: Sequence[str]) -> Constants:
    """Return the constants of each parameterized primitive, with their costs. `outputs` is empty for a condition."""
    questions = [text for text, _, _ in initial_states]
    token_lists = [TOKEN_PATTERN.findall(text) for text in questions]
    common_tokens = [token for token in dict.fromkeys(token_lists[0]) if all(token in tokens for tokens in token_lists)]
    anchor_costs = propose_anchors(token_lists, common_tokens, is_condition=not outputs)

    # The operands of a question are what remains without the words that all questions have.
    operands = [
        "".join(token for token in tokens if token not in common_tokens or len(token) == 1) for tokens in token_lists
    ]
    char_counts = Counter(char for text in operands for char in dict.fromkeys(text))
    frequent_chars = [
        char for char, count in char_counts.most_common(MAX_CHARACTER_CONSTANTS) if 3 * count > len(questions)
    ]
    dropped_chars = sorted(find_dropped_characters(questions, outputs), key=lambda char: -char_counts[char])
    class_costs = {**dict.fromkeys(select_countable_classes(operands), 1), "any": 0}

    propose_text_constants = DomainSpec.find("strings").load().constants
    assert propose_text_constants
    text_constants = propose_text_constants([(text, 0, None) for text in questions], outputs)
    delimiter_costs = {**dict.fromkeys(frequent_chars, 4), **text_constants["is_text"]}
    return {
        **dict.fromkeys(DELIMITER_TESTS, delimiter_costs),
        "write_text": text_constants["write_text"] if outputs else {",": 0},
        **dict.fromkeys(["skip_past", "after_landmark", "not_after_landmark"], anchor_costs),
        "copy_until": {f" {token}" if token.isalnum() else token: 2 * cost for token, cost in anchor_costs.items()},
        "copy_without": dict.fromkeys(dropped_chars[:MAX_CHARACTER_CONSTANTS], 0),
        "count1": {**class_costs, **dict.fromkeys(frequent_chars, 3)},
        **OPERAND_COSTS,
        **dict.fromkeys(["is_over", "not_over"], THRESHOLD_COSTS),
    }


def domain() -> DialogueDomain:
    return DialogueDomain(
        **build_domain_arguments(DIALOGUE_PRIMITIVES),
        constants=propose_constants,
        writes_text=True,
        read=parse_dialogue_state,
        show=format_dialogue_state,
        shape=get_question_pattern,
        transformation_groups=TRANSFORMATION_GROUPS,
        condition_groups=CONDITION_GROUPS,
        task_templates=TASK_TEMPLATES,
        sample_state=sample_dialogue_state,
    )
