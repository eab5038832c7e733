"""Creates predicate names that are valid in Prolog, and file names that are valid in a file system."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count, islice

_MAX_NAME_LENGTH = 80
_MAX_STEM_BYTES = 150

# Four groups: the ISO built-ins and operators, which a program cannot redefine or print without parentheses; the
# meta-predicates of higher_order.py; the hooks that SWI-Prolog calls in the module `user`; and built-ins that it
# compiles inline or that a domain's Prolog text is likely to call.
_RESERVED = frozenset(
    """abolish acyclic_term arg as asserta assertz at_end_of_stream atom atom_chars atom_codes atom_concat
    atom_length atomic bagof call callable catch char_code char_conversion clause close compare compound
    copy_term current_char_conversion current_input current_op current_output current_predicate
    current_prolog_flag discontiguous div divmod dynamic fail false findall float flush_output functor get_byte
    get_char get_code ground halt initialization integer is keysort length message_queue_create
    message_queue_destroy message_queue_property meta_predicate mod module_transparent multifile mutex_create
    mutex_destroy mutex_lock mutex_property mutex_trylock mutex_unlock nl nonvar number number_chars
    number_codes numbervars once op open peek_byte peek_char peek_code phrase predicate_property public put_byte
    put_char put_code rdiv read read_term rem repeat retract retractall set_input set_output set_prolog_flag
    set_stream_position setof sort stream_property sub_atom subsumes_term table term_variables thread_create
    thread_detach thread_get_message thread_initialization thread_local thread_peek_message thread_property
    thread_self thread_send_message thread_signal throw tnot true unify_with_occurs_check var volatile with_mutex
    write write_canonical write_term writeq xor

    call_step call_test

    expand_answer file_search_path goal_expansion message_property prolog_file_type prolog_load_file term_expansion

    atom_number atom_string atom_to_term atomic_list_concat atomics_to_string char_type code_type
    downcase_atom format is_list memberchk msort nb_getval normalize_space not number_string string
    string_chars string_code string_codes string_concat string_length string_lower string_to_atom
    string_upper sub_string term_string term_to_atom text_concat text_to_string upcase_atom""".split()  # noqa: SIM905
)


def is_reserved(name: str) -> bool:
    """Return whether a learned predicate must not be named `name`."""
    return name in _RESERVED


def sanitize_name(text: str, prefix: str = "task") -> str:
    """Return `text` as an unreserved Prolog atom that needs no quotes, adding `prefix` if that is necessary."""
    ascii_text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = re.sub(r"[^a-z0-9]+", "_", ascii_text.lower()).strip("_")[:_MAX_NAME_LENGTH]
    return name if name[:1].isalpha() and name not in _RESERVED else f"{prefix}_{name}".rstrip("_")


def find_unused_name(stem: str, *reserved_names: Container[str]) -> str:
    """Return the first of `stem`, `stem_1`, `stem_2` and so on that none of the containers `reserved_names` holds."""
    return next(_iter_unused_names(stem, reserved_names))


def name_invented_predicates(stem: str, name_count: int, *reserved_names: Container[str]) -> list[str]:
    """Return `name_count` names that are not reserved, from the series `stem`, `stem_1`, `stem_2` and so on."""
    return list(islice(_iter_unused_names(stem, reserved_names), name_count))


def _iter_unused_names(stem: str, reserved_names: Sequence[Container[str]]) -> Iterator[str]:
    for number in count():
        name = f"{stem}_{number}" if number else stem
        if not any(name in container for container in reserved_names):
            yield name


def create_file_stems(names: Iterable[str]) -> dict[str, str]:
    """Return a safe file stem for each of `names`. The stems are distinct on a case-insensitive file system."""
    stems: dict[str, str] = {}
    used_stems: set[str] = set()
    for name in names:
        safe_name = re.sub(r"[^\w-]+", "_", name).strip("_-")
        stem = safe_name.encode()[:_MAX_STEM_BYTES].decode(errors="ignore") or "task"
        suffix = find_unused_name(stem.casefold(), used_stems).removeprefix(stem.casefold())
        used_stems.add(stem.casefold() + suffix)
        stems[name] = stem + suffix
    return stems
