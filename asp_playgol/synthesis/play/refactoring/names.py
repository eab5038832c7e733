"""Derives names for higher-order predicates from their clauses."""

import re
from collections.abc import Iterable, Sequence

from asp_playgol.logic.abstractions import Abstraction, Negations
from asp_playgol.logic.higher_order import name_schema_predicates, to_open_definitions
from asp_playgol.logic.names import find_unused_name, sanitize_name
from asp_playgol.synthesis.play.predicate_names import derive_predicate_name

# A derived name contains the holes as letters, as in `q_until_t`. These rules remove them and add conventional names.
_REWRITE_RULES = (
    (r"^q_until_(at_end|empty)$", "map"),
    (r"^t_else_(.+)", r"\1_unless"),
    (r"^(?!.*_if_|[qrs]_)(.+)_else_q$", r"unless_\1"),
    (r"_t_or_u$", "_either"),
    (r"(^|_)[qrstuv](?=_|$)", ""),
)


def name_abstractions(
    abstractions: Sequence[Abstraction], negations: Negations, reserved_names: Iterable[str]
) -> tuple[Abstraction, ...]:
    """Return `abstractions` with distinct descriptive names that are not among `reserved_names`."""
    used_names = set(reserved_names)
    named_abstractions = []
    for abstraction in abstractions:
        stem = derive_predicate_name("#", to_open_definitions(abstraction._replace(name="#"), negations))
        for pattern, replacement in _REWRITE_RULES:
            stem = re.sub(pattern, replacement, stem)
        name = find_unused_name(sanitize_name(stem, prefix="do"), used_names)
        used_names.update(name_schema_predicates(name, abstraction.schema))
        named_abstractions.append(abstraction._replace(name=name))
    return tuple(named_abstractions)
