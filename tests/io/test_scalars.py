"""An unquoted YAML scalar keeps its spelling, or is rejected with its line number."""

import json
from random import Random

import pytest

from asp_playgol import InputError, build, read_build_file

LARGE_INTEGER = 987654321098765432109876543210987


@pytest.fixture
def read_query(tmp_path):
    """Return a function that reads a scalar as the query on line 6 of a build file."""

    def read_scalar(domain, scalar):
        text = f"domain: {domain}  # é😀\ntasks:\n- name: t\n  train: [[a, b]]\n  query:\n  - {scalar}\n"
        (tmp_path / "b.yaml").write_text(text, "utf-8")
        return read_build_file(tmp_path / "b.yaml").tasks[0].query[0]

    return read_scalar


@pytest.mark.parametrize("domain", ["strings", "relations", "lists"])
@pytest.mark.parametrize(
    "scalar", ["Gate #7", "é😀 # 7", "7 #4", "Order #", "#00ff00", "&Sons Ltd", "! hey", "[a #1\n    ]", "Gate\t#7"]
)
def test_text_truncated_by_a_comment_is_rejected(read_query, domain, scalar):
    with pytest.raises(InputError, match=r"line 6\b.* in quotes"):
        read_query(domain, scalar)


@pytest.mark.parametrize(
    ("domain", "scalar", "expected"),
    [
        ("strings", "Gate  # a comment", "Gate"),
        ("strings", "'Gate #7' #comment", "Gate #7"),
        ("strings", "C#7", "C#7"),
        ("lists", "[1, 2] #comment", [1, 2]),
        ("lists", "5 # a comment", 5),
        ("robots", "{holding: True}", {"holding": True}),
        ("relations", "['0042', 0, -3, 2.0, 0.00001, 1.5e-07]", ["0042", 0, -3, 2.0, 0.00001, 1.5e-07]),
        (
            "relations",
            "[no, NO, 09:15, 2031-02-03, 2031_02, true]",
            ["no", "NO", "09:15", "2031-02-03", "2031_02", True],
        ),
    ],
)
def test_unambiguous_values_are_read(read_query, domain, scalar, expected):
    assert read_query(domain, scalar) == expected


@pytest.mark.parametrize("scalar", ["0042", "2e3", "41E2", "3.20", "+44", "5.", ".5", "-0", "1e+999", "0." + "3" * 30])
def test_number_that_loses_its_spelling_is_rejected_outside_text_domains(read_query, scalar):
    assert read_query("strings", scalar) == scalar
    for domain in ("relations", "lists"):
        with pytest.raises(InputError, match=r"line 6\b.* in quotes"):
            read_query(domain, f"[{scalar}]")


@pytest.mark.parametrize("scalar", ["0x2A", "25_000", "TRUE", "Null"])
def test_name_that_is_ambiguous_in_a_background_is_rejected(read_query, scalar):
    with pytest.raises(InputError, match=r"line 6\b.* ambiguous"):
        read_query("relations", f"[{scalar}]")


def test_accepted_random_scalar_keeps_its_spelling(read_query):
    random, accepted_count = Random(22), 0
    for _ in range(300):
        scalar = "".join(random.choices("00129.ex_ #", k=random.randint(1, 5))).strip() or "0"
        try:
            value = read_query("relations", scalar)
        except InputError:
            continue
        accepted_count += 1
        assert str(value) == scalar or "# " in scalar or value is None
    assert accepted_count > 100


def test_json_numbers_are_never_ambiguous(tmp_path):
    task = '{"name": "t", "train": [[1.10, 1e3]]}'
    (tmp_path / "b.json").write_text(f'{{"domain": "relations", "tasks": [{task}]}}')
    assert list(read_build_file(tmp_path / "b.json").tasks[0].train[0]) == [1.1, 1000.0]


def test_large_integer_matches_its_fact(tmp_path, workers):
    (tmp_path / "facts.pl").write_text(f"paid({LARGE_INTEGER}). paid(ann). paid(bob). owes(cy).")
    task = {
        "name": "t",
        "train": [["ann"], ["bob"]],
        "negative": [["cy"]],
        "query": [[LARGE_INTEGER], [LARGE_INTEGER + 1]],
    }
    (tmp_path / "b.yaml").write_text(f"domain: relations\nbackground: facts.pl\ntasks: [{json.dumps(task)}]")
    assert build(tmp_path / "b.yaml", jobs=workers).tasks[0].answers == [True, False]
