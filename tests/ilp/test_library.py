"""The solutions of relational tasks are saved, and later builds call them."""

import pytest
from click.testing import CliRunner

import asp_playgol
from asp_playgol import InputError
from asp_playgol.cli import show
from asp_playgol.ilp.library import select_usable_clauses
from asp_playgol.logic.parser import parse_clause

PARENT_TASK = {
    "name": "parent",
    "train": [["ada", "ben"], ["abe", "ben"], ["bea", "cal"], ["cy", "dora"]],
    "negative": [["ben", "ada"], ["ada", "cal"], ["ada", "abe"], ["abe", "cy"], ["bea", "ben"], ["cy", "ben"]],
}


def test_later_build_calls_a_saved_relation(write_build_file, family_facts, grandparent_task, workers, tmp_path):
    path = tmp_path / "library.json"
    asp_playgol.build(write_build_file(family_facts, PARENT_TASK), save_library=path, jobs=workers)
    build_path = write_build_file(family_facts, grandparent_task, PARENT_TASK)
    report = asp_playgol.build(build_path, library=path, save_library=path, jobs=workers)
    assert report.tasks[0].library_used == ["parent"]
    assert sorted(CliRunner().invoke(show.run_command, [str(path)]).stdout.split()) == [
        "grandparent(A,B):-parent(A,C),parent(C,B).",
        "parent(A,B):-father(A,B).",
        "parent(A,B):-mother(A,B).",
    ]
    with pytest.raises(InputError, match="incompatible with strings"):
        asp_playgol.read_library(path, "strings")


def test_predicate_is_unusable_if_a_callee_is_missing_or_redefined():
    texts = ["p(A):-a(A,B),B > 1.", "q(A):-missing(A).", "r(A):-p(A),\\+q(A).", "b(A):-p(A).", "s(A):-b(A)."]
    library = list(map(parse_clause, texts))
    assert select_usable_clauses(library, [("a", 2), ("b", 1)]) == library[:1]
