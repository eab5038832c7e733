"""`show` on files with higher-order predicates."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import needs_prolog, run_prolog

from asp_playgol import InputError
from asp_playgol.cli.show import run_command

SAMPLES = Path(__file__).parent.parent / "samples"
LIBRARY, PROGRAM = SAMPLES / "library-3.json", SAMPLES / "program-3.json"


def run_show(*args):
    """Return the standard output of `show`, run in this process."""
    return CliRunner().invoke(run_command, list(map(str, args)), catch_exceptions=False).stdout


@needs_prolog
@pytest.mark.parametrize("flags", [[], ["--first-order"]])
def test_prolog_export_runs_in_higher_order_and_first_order_form(tmp_path, flags):
    source = run_show(PROGRAM, "--prolog", *flags)
    assert ("skip_until(A,C,after_text('@'))" in source) == (not flags)
    assert run_prolog(tmp_path, source, 'transform(host,"wen@north.com x",Out), write(Out)') == "north.com"


def test_higher_order_predicate_is_explained_with_or_without_arguments():
    def explain_predicate(predicate):
        return run_show(LIBRARY, "--explain", "--predicate", predicate)

    assert explain_predicate("until") == "Until T holds, do Q.\n"
    assert explain_predicate("copy_until( is_text(';') )") == 'Copy up to the first ";".\n'


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["until", "--python"], "Name them, as in --predicate 'until(T,Q)'"),
        (["until(at_end)"], "expected until(T,Q)"),
        (["until(T,copy1)"], "expected a predicate for T"),
        (["until(copy1,at_end)"], "expected tests whose"),
        (["until(at_end,hop)", "--python"], '"hop", which is neither a primitive nor defined'),
    ],
)
def test_invalid_predicate_arguments_are_reported(options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        run_show(LIBRARY, "--predicate", *options)


@pytest.mark.slow
def test_play_learns_higher_order_predicates_in_a_user_domain(cli, tmp_path):
    (tmp_path / "rota.py").write_text(
        """
from asp_playgol import Domain, Not
tests = {f"is_{name}": lambda day, index=index: day == index for index, name in enumerate(["mon", "tue", "wed"])}
tests |= {name.replace("is_", "not_"): Not(test) for name, test in tests.items()}
steps = {"next_day": lambda day: (day + 1) % 7}
domain = Domain(steps=steps, tests=tests, sample_input=lambda random: random.randrange(7))
"""
    )
    (tmp_path / "rota.json").write_text(json.dumps({"domain": "rota.py", "tasks": [], "play": {"tasks": 30}}))
    assert cli("play", "rota.json", "-o", "library.json", "--jobs", 1).returncode == 0
    assert "until(A,B,T,Q):- \\+call_test(T,A),until_1(A,B,T,Q)." in run_show(tmp_path / "library.json")
