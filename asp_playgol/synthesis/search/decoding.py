"""Reading a program back from the output of plain clingo, for the `decode` command."""

import re

from asp_playgol.errors import InputError
from asp_playgol.logic.clauses import Clause
from asp_playgol.logic.names import name_invented_predicates
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import Call, rename_predicates, to_clauses
from asp_playgol.solver.clingo_solver import AspRejectedError, parse_answer_set
from asp_playgol.synthesis.search.skeletons import decode_clauses

_ANSWER_LINE = re.compile(r"^(?=.*\bhead\(1,1\)).*$", re.MULTILINE)


def decode_clingo_output(text: str) -> list[Clause]:
    """Return the clauses of the last answer set in `text`, which is the best one that clingo found."""
    answer_lines = _ANSWER_LINE.findall(text)
    if not answer_lines:
        if re.search("^UNSATISFIABLE", text, re.MULTILINE):
            raise InputError("clingo reports UNSATISFIABLE: no program fits within the bounds and constraints")
        raise InputError("found no answer set: expected clingo's output for a file of --emit-lp or encode")
    try:
        model = parse_answer_set(answer_lines[-1])
        test_positions = set(model.atoms.get("monadic", ()))
        literals = {
            (clause, position): _parse_call(str(name), is_test=(clause, position) in test_positions)
            for clause, position, name in model.atoms.get("uses", ())
        }
        definitions = decode_clauses(model, literals)
        [(target,)] = model.atoms.get("target", [("f",)])
    except AspRejectedError, ValueError, TypeError:
        raise InputError(
            "the last answer set does not have the atoms head/2, uses/3 and calls/3 of a program"
        ) from None
    names = name_invented_predicates(str(target), len(definitions), [call.name for call in literals.values()])
    return list(to_clauses(rename_predicates(definitions, dict(zip(definitions, names, strict=True)))))


def _parse_call(text: str, *, is_test: bool) -> Call:
    """Return the call that `text` spells: a predicate name, with any constant in parentheses."""
    name, arguments = parse_clause(f"{text}.").head if text.endswith(")") else (text, ())
    return Call(str(name), next(iter(arguments), None), is_test)
