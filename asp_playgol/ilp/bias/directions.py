"""Checks a whole program against the `direction` declarations of a bias."""

from collections.abc import Mapping, Sequence

from asp_playgol.ilp.database import Signature
from asp_playgol.ilp.language import get_signature
from asp_playgol.logic.clauses import Clause, Variable


def satisfies_directions(
    clauses: Sequence[Clause], target: Signature, inputs: Mapping[Signature, tuple[bool, ...]]
) -> bool:
    """Return whether every `in` argument is bound at its call, when Prolog runs `clauses` from left to right.

    `inputs` marks the `in` arguments of each declared predicate. A `target` without a declaration is called with all
    its arguments bound. An invented predicate is checked in each mode in which it is called.
    """
    modes = [(target, inputs.get(target, (True,) * target[1]))]
    for predicate, bound_arguments in modes:
        for head, body in clauses:
            if get_signature(head) != predicate:
                continue
            bound = {arg for arg, is_bound in zip(head.args, bound_arguments, strict=True) if is_bound}
            for literal in body:
                mode = tuple(arg in bound or not isinstance(arg, Variable) for arg in literal.args)
                required = inputs.get(get_signature(literal), ())
                if any(is_input and not is_bound for is_input, is_bound in zip(required, mode, strict=False)):
                    return False
                if (get_signature(literal), mode) not in modes:
                    modes.append((get_signature(literal), mode))
                bound.update(literal.args)
    return True
