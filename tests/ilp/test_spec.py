"""The arguments of `Relations` and `read_background`, and the constants in examples."""

from pathlib import PurePath

import numpy as np
import pytest

from asp_playgol import BuildFile, InputError, Relations, Task, build
from asp_playgol.ilp.examples import parse_arguments
from asp_playgol.ilp.spec import read_background


def test_api_accepts_paths_and_strings(tmp_path):
    (path := tmp_path / "bk.pl").write_text("q(1). r(X) :- q(X).")
    (tmp_path / "bias.pl").write_text("head_pred(p,1).")
    background = read_background(path)
    assert read_background(str(path)) == read_background(PurePath(path)) == background
    relations = Relations(background=str(path), metarules="same", predicates=iter(["q"]), bias=tmp_path / "bias.pl")
    assert (relations.background, relations.predicates) == (background, ("q",))
    assert ([name for name, _ in relations.metarules], relations.bias.text) == (["same"], "head_pred(p,1).")


@pytest.mark.parametrize("value", [7, b"bk.pl", [object()]])
@pytest.mark.parametrize("parameter", ["path", "background", "metarules", "predicates", "bias"])
def test_api_names_an_argument_of_the_wrong_type(parameter, value):
    with pytest.raises(InputError, match=f"^{parameter}: expected"):
        (read_background if parameter == "path" else Relations)(**{parameter: value})


def test_positional_background_is_rejected():
    with pytest.raises(InputError, match="background=path"):
        Relations("bk.pl")


def test_large_integers_in_examples_are_exact(tmp_path, workers):
    large = 7 * 10**32 + 1
    (tmp_path / "bk.pl").write_text(f"c(a). c(b). c({large}). d(x).")
    task = Task("p", [["a"], ["b"]], [["x"]], query=[[large], [large + 1]])
    file = BuildFile(Relations(background=tmp_path / "bk.pl"), [task])
    assert build(file, jobs=workers).tasks[0].answers == [True, False]


def test_numpy_scalars_are_read_as_numbers():
    assert parse_arguments([np.float64(2.5), np.int64(3)]) == parse_arguments([2.5, 3])
