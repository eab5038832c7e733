import json
from dataclasses import fields

import pytest
from support import solve_task

from asp_playgol import Domain, DomainSpec, InputError
from asp_playgol.domain.callbacks import wrap_callbacks
from asp_playgol.errors import DomainError

SOURCE = """
from asp_playgol import Domain

def step(number):
    {body}

def domain(top: int = 50):
    return Domain(steps={{"step": step, "halve": lambda n: n // 2}}, tests={{"even": lambda n: n % 2 == 0}})
"""


def make_spec(body):
    return DomainSpec("counter.py", {}, SOURCE.format(body=body))


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("return 1 // (number - 3)", "raised ZeroDivisionError"),
        ("return [number]", "returned the unhashable state [3]"),
        ("while True: pass", "did not return"),
        ("while True: yield 1", "results or more"),
        ("raise SystemExit", "raised SystemExit"),
    ],
)
def test_failing_step_is_reported_with_its_state(body, problem):
    result = solve_task(make_spec(body), [[3, 9]], timeout=1)
    assert result.status == "error"
    assert "the step step " in result.reason
    assert problem in result.reason
    assert "when given 3" in result.reason


def test_type_error_in_a_step_is_reported():
    assert "raised TypeError" in solve_task(make_spec("return number + 1"), [[[1, 2], 3]]).reason


@pytest.mark.slow
def test_step_may_yield_several_states():
    result = solve_task(
        make_spec("yield from (number + 1, number + 2) if number < 20 else ()"), [[3, 4], [6, 8]], query=[11, 12]
    )
    assert result.answers == [12, 14]


def test_state_space_may_be_infinite():
    assert solve_task(make_spec("return number * 3 + 1"), [[1, 6], [5, 24]], query=[3]).answers == [15]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("x = (", {}, "SyntaxError"),
        ("\nraise ValueError('no')", {}, "counter.py, line 2: ValueError: no"),
        ("x = 1", {}, "expected a function `domain`"),
        (SOURCE.format(body="pass"), {"size": 3}, 'unknown option "size": expected top'),
        (SOURCE.format(body="pass"), {"top": "x"}, "option top: expected int"),
    ],
)
def test_invalid_domain_file_error_states_the_cause(source, options, message):
    with pytest.raises(InputError, match=message):
        DomainSpec("counter.py", options, source).load()


@pytest.mark.slow
def test_domain_file_supports_play_cache_encode_and_apply(cli, tmp_path):
    source = SOURCE.format(body="print('noise'); return number + 1 if number < 30 else None")
    (tmp_path / "counter.py").write_text(source)
    (tmp_path / "b.yaml").write_text(
        "domain: counter.py\nplay: {tasks: 15}\ntasks: [{name: f, train: [[1, 4], [7, 10]]}]"
    )

    def get_library_source():
        return json.loads(cli("build", "b.yaml", "--json", "--out", "out").stdout)["play"]["source"]

    assert [get_library_source(), get_library_source()] == ["played", "cache"]
    (tmp_path / "counter.py").write_text(source.replace("noise", "chatter"))
    assert get_library_source() == "played"
    encoding = cli("encode", "b.yaml", "--task", "f", "--clauses", 1).stdout
    assert ("edge(" in encoding, "chatter" in encoding) == (True, False)
    assert cli("apply", "out/f.json", "--domain", "counter.py", stdin="20\n").stdout == "23\n"
    rejected_run = cli("apply", "out/f.json", stdin="20\n")
    assert (rejected_run.returncode, "--domain" in rejected_run.stderr) == (2, True)


def test_wrapping_preserves_negations():
    source = "from asp_playgol import Domain, Not\nodd = lambda n: 1 // n and n % 2\n"
    source += "domain = Domain(steps={'up': lambda n: n + 1}, tests={'odd': odd, 'even': Not(odd)})"
    tests = DomainSpec("parity.py", {}, source).load().tests
    assert tests["even"].test is tests["odd"]
    with pytest.raises(DomainError, match="the test odd raised ZeroDivisionError"):
        tests["even"](0)


@pytest.mark.parametrize("hook", ["constants", "query_constants"])
@pytest.mark.parametrize(
    ("body", "problem"),
    [("1 / 0", "raised ZeroDivisionError"), ("while True: pass", "did not return"), ("return [1]", "returned [1]")],
)
@pytest.mark.sampled
def test_failing_constant_proposer_is_reported(hook, body, problem):
    source = f"from asp_playgol import Domain\ndef hook(*_):\n {body}\ndomain = Domain(steps={{'s': abs}}, {hook}=hook)"
    result = solve_task(DomainSpec("hooks.py", {}, source), [[-3, 4]], query=[-4], timeout=2)
    assert result.status == "error"
    assert f"the domain's {hook} {problem}" in result.reason


def test_every_callback_is_wrapped():
    hooks = [field.name for field in fields(Domain) if field.default is None or callable(field.default)]
    wrapped_domain = wrap_callbacks(Domain(steps={}, shortcuts={"s until t": abs}, **dict.fromkeys(hooks, abs)))
    assert "query_constants" in hooks
    assert [str(getattr(wrapped_domain, hook)) for hook in hooks] == [f"the domain's {hook}" for hook in hooks]
    with pytest.raises(DomainError, match="the shortcut for s until t raised TypeError"):
        wrapped_domain.shortcuts["s until t"]("text")
