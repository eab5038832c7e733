"""Filtering the candidates by the user's constraints, so that pruning never keeps a forbidden one in their place."""

import numpy as np

from asp_playgol.settings import BuildSettings
from asp_playgol.solver.asp_program import AspProgram, quote_asp_name
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.clingo_solver import ClingoSolver
from asp_playgol.synthesis.transitions.arrays import Array, make_mask
from asp_playgol.synthesis.transitions.candidates import CandidateSet


def find_allowed_candidates(candidate_set: CandidateSet, settings: BuildSettings, budget: Budget) -> Array:
    """Return for each candidate whether `settings.constraints` allows it in some clause, according to usable.lp."""
    asp_program = AspProgram("usable")
    asp_program.add_fact("clauses", 1, settings.max_clauses)
    for name, clause in candidate_set.background.metarules:
        asp_program.add_fact("metarule", quote_asp_name(name), 2)
        asp_program.add_fact("size", quote_asp_name(name), len(clause.body))
    for candidate_id in range(len(candidate_set)):
        asp_program.add_fact("name", candidate_id, quote_asp_name(str(candidate_set.get_call(candidate_id))))
    asp_program.add_statement(settings.constraints)
    usable_atoms = ClingoSolver(asp_program, budget, "--sign-def=pos").find_brave_consequences("usable")
    return make_mask(len(candidate_set), np.array([candidate_id for (candidate_id,) in usable_atoms], np.intp))
