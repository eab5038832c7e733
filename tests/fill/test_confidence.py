"""The confidence in each cell: its threshold, its report, and its copy in exported modules."""

import json
import subprocess
import sys

import pytest

from asp_playgol import DoubtingRunner, InputError, to_python
from asp_playgol.fill.abstention.confidence import ConfidenceModel
from asp_playgol.fill.abstention.prediction import AbstentionReason
from asp_playgol.fill.abstention.profile import TEXT_PROGRAM, LabelProfile
from asp_playgol.fill.abstention.weights import DEFAULT_MIN_CONFIDENCE

SURNAMES = [("Ann Lee", "Lee"), ("Bob Marley", "Marley"), ("Carl Jung", "Jung")]
NAMES = ["Tim Cook", "John Paul Jones", "Prince"]


def create_model(weights, alternative_costs):
    profile = LabelProfile(["a"], ["aa", "aaa"], ["has letters"], TEXT_PROGRAM)
    alternatives = [({"cost": cost}, False) for cost in alternative_costs]
    return ConfidenceModel({"intercept": 40, "cost": 1} | weights, profile, str, {}, alternatives, {}, {})


def test_equally_good_answers_share_the_probability():
    model = create_model({}, [0, 0, 0])
    assert model.estimate_confidence("ab", "ab", ["ab", "ab", "ab"]).confidence == pytest.approx(1)
    assert model.estimate_confidence("ab", "ab", ["ab", "b", "b"]).confidence == pytest.approx(1 / 2)
    assert model.estimate_confidence("ab", "ab", ["a", "b", "b"]).confidence == pytest.approx(1 / 3)


def test_cheapest_dissenting_program_is_named():
    estimate = create_model({}, [3, 1, 0]).estimate_confidence("ab", "ab", ["a", "b", "ab"])
    assert (estimate.main_risk, estimate.alternative_index) == (None, 1)


def test_new_pattern_is_less_novel_after_varied_labels():
    uniform, varied = (
        LabelProfile(patterns, ["a"] * 3, [], TEXT_PROGRAM).measure_input_novelty("a-a")
        for patterns in (["a"], ["a", "a a", "0"])
    )
    assert uniform.keys() == varied.keys()
    assert all(0 < varied[name] < uniform[name] < 1 for name in uniform)


def test_min_confidence_is_the_threshold_of_fill_and_apply(fill_column):
    filled, column = fill_column(*SURNAMES, *NAMES[:2])
    [prediction] = filled.doubted
    assert (column[3:], prediction.abstention_reason) == (["Cook", ""], AbstentionReason.DISPUTED)
    assert 0 < prediction.confidence < DEFAULT_MIN_CONFIDENCE
    assert prediction.detail == 'the input has the form "Aa Aa Aa", and no labeled input does'
    assert fill_column(*SURNAMES, *NAMES[:2], min_confidence=prediction.confidence)[1][4] == prediction.answer
    assert DoubtingRunner(filled.program, min_confidence=prediction.confidence)(NAMES[1]) == prediction.answer
    assert DoubtingRunner(filled.program, min_confidence=1)(NAMES[0]) is None


@pytest.mark.parametrize("value", [1.5, -1, "0.9", True, float("nan")])
def test_invalid_min_confidence_is_rejected(fill_column, value):
    with pytest.raises(InputError, match="min_confidence"):
        fill_column(*SURNAMES, min_confidence=value)


@pytest.mark.slow
def test_reports_of_fill_and_apply_agree(fill_column, cli, tmp_path):
    fill_column(*SURNAMES, *NAMES, save=tmp_path / "p.json", report=tmp_path / "fill.json")
    report = json.loads((tmp_path / "fill.json").read_text())
    assert [row["status"] for row in report["rows"]] == [*["labeled"] * 3, "written", "blank", "blank"]
    assert report["rows"][3]["confidence"] > DEFAULT_MIN_CONFIDENCE > report["rows"][4]["confidence"]
    assert {"column": "out", "row": 6} in report["to_label"]
    for offset, header in ((4, []), (3, ["in0,out"])):
        lines = [*header, *(f"{name}," if header else name for name in NAMES)]
        cli("apply", "p.json", "--table" if header else "--lines", "--report", "apply.json", stdin="\n".join(lines))
        rows = json.loads((tmp_path / "apply.json").read_text())["rows"]
        assert [row | {"row": row["row"] + offset} for row in rows] == report["rows"][3:]


def test_report_does_not_replace_the_program(fill_column, tmp_path):
    with pytest.raises(InputError, match="a file of its own"):
        fill_column(*SURNAMES, save=tmp_path / "p.json", report=tmp_path / "p.json")


@pytest.mark.parametrize(
    ("labeled", "texts"),
    [
        (SURNAMES, [*NAMES, "James O'Brien"]),
        ([("$44.10", "44.10"), ("$7.25", "7.25"), ("$310.99", "310.99")], ["$8.00", "($8.00)", "$1.2K", "$8.00 CR"]),
        ([("91", "A"), ("84", "B"), ("72", "C"), ("88", "B")], ["86", "40", "78"]),
        ([("12 kg|a", "12"), ("3.5 kg|b", "3.5"), ("80 kg|c", "80")], ["7 kg|d", "7 g|d"]),
        (
            [("2023-01-04", "Winter 2023"), ("2022-02-09", "Winter 2022"), ("2021-01-17", "Winter 2021")],
            ["2020-01-05", "2023-07-04"],
        ),
    ],
)
@pytest.mark.sampled
def test_exported_module_withholds_what_apply_withholds(fill_column, tmp_path, labeled, texts):
    program = fill_column(*labeled, *texts)[0].program
    inputs = [text.split("|") if "|" in text else text for text in texts]
    expected_answers = list(map(DoubtingRunner(program), inputs))
    assert expected_answers[0] and None in expected_answers
    (tmp_path / "exported.py").write_text(to_python(program))
    script = f"import json, exported; print(json.dumps(list(map(exported.out, {inputs!r}))))"
    output = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path)
    assert json.loads(output) == expected_answers


def test_exported_module_guesses_on_request(fill_column):
    exec(to_python(fill_column(*SURNAMES, *NAMES)[0].program, guess=True), module := {"__name__": "exported"})
    assert module["out"]("John Paul Jones")


def test_rows_like_one_without_an_answer_stay_blank_and_are_not_requested(fill_column):
    rows = [*SURNAMES, ("ACME HOLDINGS", "-"), "Tim Cook", "GLOBEX CORP"]
    filled, column = fill_column(*rows, no_answer="-", guess=True)
    assert column[3:] == ["-", "Cook", ""]
    assert ([item.abstention_reason for item in filled.doubted], filled.to_fill) == (
        [AbstentionReason.LABELED_NO_ANSWER],
        [],
    )
    assert DoubtingRunner(filled.program).run_on_texts(["Al Gore", "INITECH LTD"]) == ["Gore", None]
    assert "ACME" not in json.dumps(filled.program.to_json())


def test_row_without_an_answer_makes_rows_of_its_pattern_uncertain(fill_column):
    filled, column = fill_column(*SURNAMES, ("Not Known", "-"), "Tim Cook", no_answer="-")
    assert (column[-1], filled.to_fill[0].answer) == ("", "Cook")
